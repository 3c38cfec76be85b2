"""The loss, and the loop that lowers it."""

import time
from pathlib import Path

import numpy as np
import torch
from characters import Character
from examples import Batch, Supply, batch_of
from layout import ARMS, HEAD, LANDMARKS, LEGS, Array, Kind
from network import Answer, Network
from posing import posed
from torch import Tensor
from torch.nn import functional

# A step takes two batches of this size, so that it sees bodies of more than one size.
BATCH = 5
# The patches within about this many units of a landmark are taught to vote for it.
NEAR = 0.055
# The 13 joints that every humanoid rig has. They count double.
MAIN = [HEAD, *(bone for chain in (*ARMS, *LEGS) for bone in chain[:3])]
IMPORTANCE = torch.ones(LANDMARKS).index_fill(0, torch.tensor(MAIN), 2)


def loss_of(answer: Answer, batch: Batch) -> Tensor:
    wanted, size = batch.landmarks, len(batch.landmarks)
    near = (torch.cdist(batch.centres, wanted) ** 2 / (-2 * NEAR**2) - 1e4 * ~batch.valid[..., None]).softmax(1)
    off = (answer.landmarks - wanted).norm(dim=-1)
    each = (near * (20 * (answer.votes - wanted[:, None]).norm(dim=-1) - answer.shares)).sum(1) + 20 * off
    each = each + 0.2 * ((off.detach() + 0.003) * (-answer.doubts).exp() + answer.doubts)
    loss: Tensor = (each * batch.counts * IMPORTANCE).sum() / (40 * size)
    parts = functional.cross_entropy(
        answer.parts.flatten(0, 2), batch.parts.flatten() - 1, ignore_index=-1, reduction="sum"
    )
    kind, up, quarter, heading, has = answer.whole
    angle, is_body = batch.heading[:, 0], batch.kind[:, 0] != Kind.THING
    is_upright = is_body & (batch.up[:, 0] == 1)
    quarters = (6 * torch.cos(angle[:, None] - torch.arange(4) * torch.pi / 2)).softmax(1)
    turned = functional.cross_entropy(quarter, quarters, reduction="none")
    turned = turned + (heading - torch.stack([angle.sin(), angle.cos()], 1)).norm(dim=1)
    whole = (
        functional.cross_entropy(kind, batch.kind[:, 0])
        + (functional.cross_entropy(up, batch.up[:, 0], reduction="none") * is_body).mean()
        + (turned * is_upright).mean()
        + functional.binary_cross_entropy_with_logits(has, batch.has)
    )
    return loss + parts / (batch.parts > 0).sum().clamp(min=200) + 0.35 * whole


class Muon:
    """Momentum, made orthogonal by Newton and Schulz's iteration (Jordan and others 2024). Adam trains the rest."""

    def __init__(self, network: Network) -> None:
        self.matrices = [p for p in network.layers.parameters() if p.ndim == 2]
        rest = [p for p in network.parameters() if all(p is not matrix for matrix in self.matrices)]
        self.adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0, fused=True)
        self.momenta = [torch.zeros_like(matrix) for matrix in self.matrices]

    def step(self, rate: float) -> None:
        self.adam.param_groups[0]["lr"] = 2e-3 * rate
        self.adam.step()
        for matrix, momentum in zip(self.matrices, self.momenta):
            assert matrix.grad is not None
            x = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.05), 0.95)
            is_tall = len(x) > x.shape[1]
            x = (x.T if is_tall else x) / (x.norm() + 1e-9)
            for _ in range(4):
                square = x @ x.T
                x = torch.addmm(x, torch.addmm(square, square, square, beta=-4.775, alpha=2.0315), x, beta=3.4445)
            matrix.data.mul_(1 - 2e-4 * rate).sub_(x.T if is_tall else x, alpha=0.007 * rate)


def validate(network: Network, held_out: list[Character], supply: Supply) -> str:
    """Errors on characters that are not trained on, in hundredths of a unit, and how often a glance is right."""
    rng, supply.rng = supply.rng, np.random.default_rng(1)
    errors: dict[bool, list[float]] = {True: [], False: []}
    right = []
    for one in held_out:
        bodies = [posed(one.rest, supply.rng, supply.stances) for _ in range(8)]
        looks, glances = (batch_of([supply.example(body, is_glance) for body in bodies]) for is_glance in (False, True))
        with torch.no_grad():
            look, glance = (network(batch.inputs, batch.centres, batch.valid) for batch in (looks, glances))
        off = (look.landmarks - looks.landmarks).norm(dim=-1)[:, MAIN][looks.counts[:, MAIN] == 1]
        errors[one.rest.kind == Kind.HUMANOID] += off.tolist()
        right.append(
            [
                (glance.whole[k].argmax(1) == wanted[:, 0]).float().mean()
                for k, wanted in enumerate((glances.kind, glances.up))
            ]
        )
    supply.rng = rng
    kind, up = np.mean(right, 0)
    humanoids, creatures = (100 * np.mean(errors[is_humanoid]) for is_humanoid in (True, False))
    return f"humanoids {humanoids:.2f}, creatures {creatures:.2f}, kind {kind:.0%}, up {up:.0%}"


def train(characters: list[Character], capture: list[Array], minutes: float, checkpoint: Path) -> Network:
    """Trains until `minutes` are spent in all. It resumes from the checkpoint if there is one."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    network, spent, steps = Network(), 0.0, 0
    optimiser = Muon(network)
    if checkpoint.exists():
        weights, adam, optimiser.momenta, spent, steps = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.adam.load_state_dict(adam)
    supply = Supply([one for one in characters if not one.is_held_out], capture, np.random.default_rng(steps))
    start, saved, losses = time.time() - 60 * spent, spent, []
    while (done := spent / minutes) < 1:
        # Glances are cheaper, so the early steps take more of them.
        for index, batch in enumerate(supply.batches(BATCH, 0.7 - 0.4 * done)):
            loss = loss_of(network(batch.inputs, batch.centres, batch.valid), batch)
            loss.backward()  # type: ignore[no-untyped-call, unused-ignore]
            losses.append(loss.item())
            if index % 2:
                torch.nn.utils.clip_grad_norm_(network.parameters(), 4)
                steps += 1
                optimiser.step(min(1, steps / 60, 0.01 + (1 - done) / 0.65))
                network.zero_grad()
        spent = (time.time() - start) / 60
        if spent > saved + 2 or spent >= minutes:
            state = (network.state_dict(), optimiser.adam.state_dict(), optimiser.momenta, spent, steps)
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            scores = validate(network, [one for one in characters if one.is_held_out], supply)
            print(
                f"{spent:.0f} min, {2 * BATCH * steps} examples, loss {np.mean(losses):.3f}; held out: {scores}",
                flush=True,
            )
            saved, losses = spent, []
    return network
