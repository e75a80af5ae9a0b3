"""The loss, the optimiser and the checkpoint. With network.py, all that needs PyTorch."""

import io
import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from intaglio.errors import BadInput
from intaglio.fingerprints.canvas import CELL, OUTPUTS, WINDOW
from intaglio.fingerprints.training.examples import ALTERED, SKIN, UNKNOWN, Examples
from intaglio.fingerprints.training.network import Network
from intaglio.progress import Progress

BATCH = 64
_RATE = 3e-3
_WARM_UP = 60
_SAVE_EVERY = 100


def fit(
    examples: Examples, steps: int, checkpoint: Path, recipe: str, seed: int, progress: Progress
) -> bytes:
    """Train, or go on from `checkpoint` if it was made by the same `recipe`. Returns the ONNX graph.

    Each step seeds itself, so a run that was interrupted ends as one that was not.
    """
    device = "cuda" if torch.cuda.is_available() else "cpu"
    quick_halves = (
        torch.cuda.is_bf16_supported() if device == "cuda" else torch.cpu._is_avx512_bf16_supported()
    )
    torch.manual_seed(seed)
    network = Network().to(device).to(memory_format=torch.channels_last)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.97), use_buffers=True)

    # Muon orthogonalises the update of a matrix, so it is given each inner kernel as a view of that shape.
    kernels = [p for p in network.parameters() if p.ndim == 4 and min(p.shape[:2]) >= 32]
    matrices = [_as_matrix(kernel.data) for kernel in kernels]
    others = [p for p in network.parameters() if all(p is not kernel for kernel in kernels)]
    muon = torch.optim.Muon(matrices, _RATE, weight_decay=0.15, adjust_lr_fn="match_rms_adamw")
    adam = torch.optim.AdamW(others, _RATE, weight_decay=0.02, fused=True)
    parts = {"network": network, "average": average, "muon": muon, "adam": adam}

    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        if saved["recipe"] != recipe:
            raise BadInput(f"{checkpoint} is from other prints or another seed. Delete it to start afresh.")
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        done, examples.difficulty = saved["done"], saved["difficulty"].cpu().numpy()

    for step in range(done, steps):
        rate = _RATE * min((step + 1) / _WARM_UP, 1, (steps - step) / (0.7 * steps))
        for group in (*muon.param_groups, *adam.param_groups):
            group["lr"] = rate
        rng = np.random.default_rng((seed, step))
        torch.manual_seed(int(rng.integers(2**31)))
        drawn = examples.batch(BATCH, rng)
        batch = {name: torch.from_numpy(array).to(device) for name, array in drawn.items()}
        batch["blend"] = (0.7 * torch.rand(BATCH) - 0.2).clamp(min=0).to(device)
        with torch.autocast(device, torch.bfloat16, enabled=quick_halves):
            outputs = network(batch["ink"].contiguous(memory_format=torch.channels_last), batch["blend"])
        loss, errors = _loss(outputs, batch)
        network.zero_grad()
        loss.backward()
        for kernel, matrix in zip(kernels, matrices, strict=True):
            matrix.grad = _as_matrix(kernel.grad)
        muon.step()
        adam.step()
        examples.note_errors(drawn["drawn"], errors[: len(drawn["drawn"])].cpu().numpy())
        if step % 10 == 0:
            average.update_parameters(network)
        if (step + 1) % _SAVE_EVERY == 0 or step + 1 == steps:
            state = {name: part.state_dict() for name, part in parts.items()}
            draft = checkpoint.with_suffix(".part")
            difficulty = torch.from_numpy(examples.difficulty)
            torch.save({**state, "done": step + 1, "recipe": recipe, "difficulty": difficulty}, draft)
            draft.replace(checkpoint)
        progress((step + 1) / steps, f"Step {step + 1} of {steps}, loss {loss.item():.3f}")
    return export(average.module)


def _as_matrix(kernel: Tensor) -> Tensor:
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


def _loss(outputs: tuple[Tensor, ...], batch: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
    """The sum over the tasks, each where its label is known; and each example's error on the alteration."""
    altered, kinds, maps, places, female = outputs
    kind, regions = batch["kind"], batch["regions"]
    binary = functional.binary_cross_entropy_with_logits
    detection = binary(altered, (kind > 0).float(), reduction="none") * (kind != UNKNOWN)
    naming = functional.cross_entropy(
        kinds, (kind - 1).clamp(min=UNKNOWN), ignore_index=UNKNOWN, reduction="none"
    )
    areas = functional.avg_pool2d(torch.cat((regions == ALTERED, regions >= SKIN), 1).float(), CELL)
    mapping = binary(maps, areas, reduction="none").mean((2, 3))

    def identity(place: Tensor, sex: Tensor) -> Tensor:
        placing = functional.cross_entropy(
            places, place, ignore_index=UNKNOWN, reduction="none", label_smoothing=0.05
        )
        return 0.6 * placing + 0.1 * binary(female, sex.float(), reduction="none") * (sex != UNKNOWN)

    own = identity(batch["place"], batch["female"])
    blended = own.lerp(identity(batch["place"].roll(1), batch["female"].roll(1)), batch["blend"])
    total = 2 * detection + naming + 6 * mapping[:, 0] * batch["located"] + mapping[:, 1] + blended
    return total.mean(), 1 - torch.exp(-(detection + naming).detach())


def export(network: torch.nn.Module) -> bytes:
    graph = io.BytesIO()
    free = {"ink": {0: "prints", 2: "height", 3: "width"}}
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        # The newer exporter writes the source paths of the training machine into the graph.
        torch.onnx.export(
            network.cpu().eval(),
            (torch.zeros(2, 1, *WINDOW),),
            graph,
            input_names=["ink"],
            output_names=list(OUTPUTS),
            dynamic_axes=free,
            dynamo=False,
        )
    return graph.getvalue()
