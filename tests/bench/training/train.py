"""Trains a chain of layers over gloo, and prints each rank's host, a step's time and the loss.

Usage: train.py [tp=2,dp=0,pp=2]      the axes as in `parallel:`; by default $TRAIN_AXES
"""

import math
import os
import socket
import sys
import time

import torch
import torch.distributed as dist

WIDTH, SAMPLES, TIMED_STEPS = 800, 8, 3


def make_groups(axes):
    """By axis: the ranks of this one's group, and its process group."""
    given = {name: int(size) for name, size in (pair.split("=") for pair in axes.split(","))}
    rest = dist.get_world_size() // math.prod(size or 1 for size in given.values())
    sizes = {name: given.get(name, 1) or rest for name in [*given, "tp", "dp", "pp"]}
    grid = torch.arange(dist.get_world_size()).reshape(list(sizes.values())[::-1])
    groups = {}
    for axis, (name, size) in enumerate(sizes.items()):
        for line in grid.movedim(-1 - axis, -1).reshape(-1, size).tolist():
            group = dist.new_group(line)
            if dist.get_rank() in line:
                groups[name] = line, group
    return groups


def step(weights, groups):
    """Returns the loss on the last stage. A layer is the sum of its tensor group's parts."""
    stages = groups["pp"][0]
    stage = stages.index(dist.get_rank())
    inputs = torch.randn(SAMPLES, WIDTH)
    if stage > 0:
        dist.recv(inputs, stages[stage - 1])
    outputs = inputs @ weights
    dist.all_reduce(outputs, group=groups["tp"][1])

    error = outputs.clone()
    if stage + 1 < len(stages):
        dist.send(outputs, stages[stage + 1])
        dist.recv(error, stages[stage + 1])
    if stage > 0:
        dist.send(error @ weights.T, stages[stage - 1])
    gradient = inputs.T @ error
    dist.all_reduce(gradient, group=groups["dp"][1])
    weights -= 1e-4 * gradient
    return outputs.square().mean().item()


def main():
    dist.init_process_group("gloo")
    rank = dist.get_rank()
    gpus = os.environ.get("CUDA_VISIBLE_DEVICES", "")
    os.write(1, f"rank {rank} on {socket.gethostname()} with GPUs [{gpus}]\n".encode())
    groups = make_groups(sys.argv[1] if len(sys.argv) > 1 else os.environ["TRAIN_AXES"])
    torch.manual_seed(groups["dp"][0][0])
    weights = torch.randn(WIDTH, WIDTH) / math.sqrt(WIDTH)
    torch.manual_seed(groups["tp"][0][0])

    step(weights, groups)
    dist.barrier()
    start = time.monotonic()
    losses = [step(weights, groups) for _ in range(TIMED_STEPS)]
    dist.barrier()
    if rank == dist.get_world_size() - 1:
        print(f"step {(time.monotonic() - start) / TIMED_STEPS:.3f} s, loss {losses[-1]:.6f}")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
