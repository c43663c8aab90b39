"""Fitting one head: a hidden layer on standardised features, stored with the standardising folded in."""

from collections.abc import Callable

import numpy as np
import torch

from signstage.pictures import Array

BATCH = 512

Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def fit_head(
    name: str, features: Array, targets: Array, outputs: int, loss: Loss, *, steps: int, hidden: int = 128
) -> dict[str, Array]:
    torch.manual_seed(0)
    sample = np.float32(features[:: max(1, len(features) // 20_000)])
    mean, spread = torch.from_numpy(sample.mean(axis=0)), torch.from_numpy(sample.std(axis=0) + 0.02)
    first, last = torch.nn.Linear(features.shape[1], hidden), torch.nn.Linear(hidden, outputs)
    optimizer = torch.optim.AdamW([*first.parameters(), *last.parameters()], weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, total_steps=steps, pct_start=0.1)
    inputs, wanted = torch.from_numpy(features), torch.from_numpy(targets)
    # Few pictures, and other cameras to come: noise keeps the head from leaning on any one feature.
    noise = 0.7 * torch.randn(16 * BATCH, features.shape[1])
    for step in range(steps):
        rows, offset = torch.randint(len(inputs), (BATCH,)), step * 97 % (15 * BATCH)
        batch = (inputs[rows].float() - mean) / spread + noise[offset : offset + BATCH]
        optimizer.zero_grad()
        loss(last(torch.relu(first(batch))), wanted[rows].float()).backward()
        optimizer.step()
        schedule.step()
    with torch.no_grad():
        folded = first.weight / spread
        parts = {
            "in": folded.T,
            "in_bias": first.bias - folded @ mean,
            "out": last.weight.T,
            "out_bias": last.bias,
        }
        return {f"{name}.{key}": value.detach().numpy() for key, value in parts.items()}


def binary_loss(logits: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    """Targets below zero are unknown."""
    return torch.nn.functional.binary_cross_entropy_with_logits(
        logits, wanted.clamp(min=0), (wanted >= 0).float()
    )


def fit_ridge(features: Array, targets: Array, penalty: float = 1800) -> Array:
    """Weights, then the offset."""
    mean, spread = features.mean(axis=0), features.std(axis=0) + 0.02
    standard = (features - mean) / spread
    gram = standard @ standard.T + penalty * np.eye(len(features))
    weights = standard.T @ np.linalg.solve(gram, targets - targets.mean()) / spread
    return np.append(weights, targets.mean() - mean @ weights)
