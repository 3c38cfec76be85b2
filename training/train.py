"""Trains the network that `autorig rig` carries, and writes its weights. See README.md."""

import argparse
from pathlib import Path

import torch
from capture import captured
from characters import SOURCES, load_all
from learning import train
from network import Network

WEIGHTS = Path(__file__).resolve().parents[1] / "src/rigging/fit/network/weights.bin"


def export(network: Network, target: Path) -> None:
    """Each linear map in turn as little-endian 32-bit floats: a row for each input, and then the biases."""
    maps = [module for module in network.modules() if isinstance(module, torch.nn.Linear)]
    rows = [torch.cat([one.weight.T, one.bias[None]]).detach().flatten() for one in maps]
    target.write_bytes(torch.cat(rows).numpy().astype("<f4").tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("characters", type=Path, help="the folder with the files that sources.toml lists")
    parser.add_argument("--work", type=Path, default=Path("target/training"), help="for the cache and the checkpoint")
    parser.add_argument("--minutes", type=float, default=93, help="how long to train, with earlier runs in --work")
    parser.add_argument("--autorig", default="autorig", help="the program, to decompress sources")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    characters = load_all(args.characters, args.work, args.autorig)
    capture = [frame for take in SOURCES["motion"] for frame in captured(args.characters / take["file"])]
    export(train(characters, capture, args.minutes, args.work / "checkpoint.pt"), args.output)


if __name__ == "__main__":
    main()
