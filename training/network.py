"""A transformer over patches. `src/rigging/fit/network/transformer.rs` runs the same."""

from dataclasses import dataclass

import torch
from layout import LANDMARKS, Kind, Part
from torch import Tensor, nn
from torch.nn import functional

INPUTS, WIDTH, HEADS, LAYERS = 68, 128, 4, 6
# Of the rotary position code (Su and others 2021), in radians to a unit.
FREQUENCIES = (2.0, 4.0, 8.0, 14.0, 24.0)
# How fast each head's attention fades with distance, to a unit.
FADES = (0.0, 3.0, 10.0, 24.0)
# A vote's offset is in this share of a unit.
OFFSET_SCALE = 0.06
# The body's kind; which of +X, +Y, +Z, -X, -Y, -Z is up; which quarter it faces; the sine and cosine of its heading;
# whether it has a tail, arms, legs and wings.
WHOLE = (len(Kind), 6, 4, 2, 4)


@dataclass
class Answer:
    # For each patch and landmark: the logarithm of the vote's share, and where it puts the landmark.
    shares: Tensor
    votes: Tensor
    # For each landmark: the votes' mean, and the logarithm of the error to expect, in units.
    landmarks: Tensor
    doubts: Tensor
    parts: Tensor
    whole: tuple[Tensor, ...]


def normal(x: Tensor) -> Tensor:
    return functional.layer_norm(x, (WIDTH,))


class Layer(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, x: Tensor, phases: Tensor, bias: Tensor) -> Tensor:
        q, k, v = self.qkv(normal(x)).unflatten(-1, (3, HEADS, -1)).unbind(2)
        q, k = (
            torch.view_as_real(torch.view_as_complex(t.unflatten(-1, (-1, 2))) * phases).flatten(-2) for t in (q, k)
        )
        mixed = functional.scaled_dot_product_attention(q.transpose(1, 2), k.transpose(1, 2), v.transpose(1, 2), bias)
        x = x + self.out(mixed.transpose(1, 2).flatten(2))
        x = x + self.down(functional.relu(self.up(normal(x))))
        return x


class Network(nn.Module):  # type: ignore[misc, unused-ignore]
    """Every patch votes for every landmark, and says what part each of its octants is."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(INPUTS, WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.vote, self.part = nn.Linear(WIDTH, 5 * LANDMARKS), nn.Linear(WIDTH, 8 * len(Part))
        self.pool, self.whole = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, sum(WHOLE))

    def forward(self, inputs: Tensor, centres: Tensor, valid: Tensor) -> Answer:
        angles = functional.pad((centres[..., None] * torch.tensor(FREQUENCIES)).flatten(2), (0, 1))[:, :, None]
        # Far patches are held at a weight that is negligible but no denormal number, which would be slow.
        bias = (torch.cdist(centres, centres)[:, None] * -torch.tensor(FADES)[:, None, None]).clamp_(min=-20)
        bias -= 1e4 * ~valid[:, None, None]
        x, phases = self.embed(inputs), torch.polar(torch.ones_like(angles), angles)
        for layer in self.layers:
            x = layer(x, phases, bias)
        x = normal(x)
        score, doubt, offsets = self.vote(x).split((LANDMARKS, LANDMARKS, 3 * LANDMARKS), -1)
        shares = (score - 1e4 * ~valid[..., None]).log_softmax(1)
        votes, weights = centres[:, :, None] + OFFSET_SCALE * offsets.unflatten(-1, (-1, 3)), shares.exp()
        pooled = (functional.relu(self.pool(x)) * valid[..., None]).sum(1) / valid.sum(1, keepdim=True)
        return Answer(
            shares,
            votes,
            (weights[..., None] * votes).sum(1),
            (weights.detach() * doubt).sum(1) - 3,
            self.part(x).unflatten(-1, (8, -1)),
            self.whole(normal(pooled)).split(WHOLE, -1),
        )
