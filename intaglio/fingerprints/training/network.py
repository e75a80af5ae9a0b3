"""The one network: a fully convolutional trunk with heads for the alteration, the map and the finger."""

from torch import Tensor, nn, rand_like

from intaglio.fingerprints.labels import KINDS, PLACES


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.LeakyReLU(inplace=True))


class _Residual(nn.Module):  # type: ignore[misc,unused-ignore]
    def __init__(self, width: int) -> None:
        super().__init__()
        norm = nn.BatchNorm2d(width)
        nn.init.constant_(norm.weight, 0.3)
        self.branch = nn.Sequential(_layer(width, width), nn.Conv2d(width, width, 3, 1, 1, bias=False), norm)

    def forward(self, features: Tensor) -> Tensor:
        return nn.functional.leaky_relu_(features + self.branch(features))


class Network(nn.Module):  # type: ignore[misc,unused-ignore]
    """Takes ink (N x 1 x H x W, 0 is paper, sides a multiple of 8) and returns logits:

    altered  N                  a soft maximum over cells, so that a larger print does not dilute a scar
    kind     N x 3              read where the evidence of alteration is
    maps     N x 2 x H/4 x W/4  altered skin, and friction ridge skin
    place    N x 10             hand and finger
    female   N
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(_layer(1, 32, 6, 2), _layer(32, 48, 3, 2), _Residual(48))
        self.coarse = nn.Sequential(_layer(48, 64, 3, 2), _Residual(64), _Residual(64))
        self.whole = nn.Sequential(_layer(64, 96, 3, 2), _Residual(96), _layer(96, 192, 3, 2))
        self.local = _layer(64, 64, 1)
        self.cells = nn.Conv2d(64, 1 + len(KINDS), 1)
        self.maps = nn.Sequential(nn.Conv2d(64, 2 * 4, 3, 1, 1), nn.PixelShuffle(2))
        self.finger = nn.Sequential(nn.Dropout(0.2), nn.Linear(192, len(PLACES) + 1))

    def forward(
        self, ink: Tensor, blend: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
        coarse = self.coarse(self.fine(ink))
        local = self.local(coarse)
        cells = self.cells(local).float().flatten(2)
        attention = cells[:, :1].softmax(2)
        pooled = (attention * cells).sum(2)
        if blend is not None:
            # A few thousand fingers are soon learnt by heart. So in training each is blended with the one
            # before it (manifold mixup, Verma et al. 2019), and a quarter of its cells are hidden.
            shown = rand_like(coarse[:, :1]) > 0.25
            coarse = coarse.lerp(coarse.roll(1, 0), blend.to(coarse.dtype).view(-1, 1, 1, 1)) * shown / 0.75
        finger = self.finger(self.whole(coarse).mean((2, 3))).float()
        return pooled[:, 0], pooled[:, 1:], self.maps(local).float(), finger[:, :-1], finger[:, -1]
