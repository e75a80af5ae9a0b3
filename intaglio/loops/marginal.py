"""The density m(X) of a set of loops under the two-level model, with θ and W integrated out.

    x | θ, W ~ N(θ, W)      θ ~ N(μ, B)      W ~ inverse-Wishart(U, nw)

after Bozza, Taroni, Marquis and Schmittbuhl (2008). docs/methods/likelihood-ratio.md derives the integral.
The matrices are so small that a LAPACK call costs more than its arithmetic, hence the written-out loops.
"""

import math

import numpy as np
from numba import njit

from intaglio.loops.sets import Floats, Indices

TAIL = 30.0
"""The integrand is followed until it has fallen to e⁻³⁰ of its peak."""
STEP = 0.75
"""In widths of the narrowest possible peak. The trapezoid rule's error is about exp(−2π²/STEP²)."""


@njit(cache=True, error_model="numpy")
def _cholesky(A: Floats) -> float:
    """Overwrite the lower triangle of A with its factor, and return ln|A|."""
    ln_det = 0.0
    for i in range(len(A)):
        for j in range(i + 1):
            rest = A[i, j]
            for k in range(j):
                rest -= A[i, k] * A[j, k]
            A[i, j] = rest / A[j, j] if j < i else math.sqrt(rest)
        ln_det += 2 * math.log(A[i, i])
    return ln_det


@njit(cache=True, error_model="numpy")
def _solve(L: Floats, M: Floats, columns: int) -> None:
    """Replace each of the first columns x of M, from its second row on, with L⁻¹x."""
    for i in range(len(L)):
        for k in range(i):
            factor = L[i, k]
            for j in range(columns):
                M[i + 1, j] -= factor * M[k + 1, j]
        factor = 1 / L[i, i]
        for j in range(columns):
            M[i + 1, j] *= factor


@njit(cache=True, error_model="numpy")
def _tridiagonalise(M: Floats, v: Floats, w: Floats) -> None:
    """Householder's reduction, leaving the diagonal in place and the squared off-diagonal in M[k, k + 1]."""
    size = len(M)
    for k in range(size - 1):
        square = 0.0
        for i in range(k + 1, size):
            v[i] = M[k, i]
            square += v[i] * v[i]
        M[k, k + 1] = square
        if square < 1e-200:
            continue
        length = math.copysign(math.sqrt(square), v[k + 1])
        v[k + 1] += length
        scale = 1 / (length * v[k + 1])
        along = 0.0
        for i in range(k + 1, size):
            product = 0.0
            for j in range(k + 1, size):
                product += M[i, j] * v[j]
            w[i] = scale * product
            along += w[i] * v[i]
        for i in range(k + 1, size):
            w[i] -= 0.5 * scale * along * v[i]
        for i in range(k + 1, size):
            for j in range(k + 1, size):
                M[i, j] -= v[i] * w[j] + w[i] * v[j]


@njit(cache=True, error_model="numpy")
def _ln_mixture(M: Floats, a: float) -> float:
    """ln E[(1 + q)^−a] by the trapezoid rule in u = ln(t/a), over every u at which a peak can lie.

    M holds |z|² and the tridiagonal T, in a basis whose first axis is z. The pivots d of I + 2tT, taken
    from the last, give its determinant as their product and zᵀ(I + 2tT)⁻¹z as |z|²/d₁.
    """
    p = len(M) - 1
    total = 1 + M[0, 1]
    for k in range(1, p + 1):
        total += M[k, k]
    if not total < 1e30:
        return math.nan
    c = TAIL / a
    step = STEP / math.sqrt(a + 6)
    start = -math.log(total) - c - math.sqrt(2 * c)
    count = int((math.sqrt(2 * c) - start) / step) + 2
    rows = np.empty((4, count))
    t, g, pivot, product = rows[0], rows[1], rows[2], rows[3]
    for node in range(count):
        u = start + node * step
        t[node] = a * math.exp(u)
        g[node] = a * u + a - t[node]
        pivot[node] = product[node] = 1.0

    # Nodes run innermost, so that the processor divides for several at once.
    for k in range(p, 0, -1):
        diagonal, beside = 2 * M[k, k], 4 * M[k, k + 1] if k < p else 0.0
        for node in range(count):
            pivot[node] = 1 + t[node] * (diagonal - t[node] * beside / pivot[node])
            product[node] *= pivot[node]
        if k % 9 == 1:  # before the product can overflow
            for node in range(count):
                g[node] -= 0.5 * math.log(product[node])
                product[node] = 1.0
    peak = -math.inf
    for node in range(count):
        g[node] -= t[node] * M[0, 1] / pivot[node]
        peak = max(peak, g[node])
    area = 0.0
    for node in range(count):
        if not g[node] < peak - TAIL:
            area += math.exp(g[node] - peak)
    return peak + math.log(area * step) + a * math.log(a) - a - math.lgamma(a)


@njit(cache=True, error_model="numpy", nogil=True)
def ln_marginals(
    counts: Floats,
    means: Floats,
    scatters: Floats,
    jobs: Indices,
    mu: Floats,
    B: Floats,
    U: Floats,
    ln_det_U: Floats,
    nw: float,
) -> Floats:
    """ln m, summed over letters, for each job (model, sample, second sample to pool with it or −1).

    Samples are indexed [sample, letter], and parameters [model, letter]. With nw infinite, U is the constant
    W itself, and terms that cancel in a ratio are left out.
    """
    p = means.shape[2]
    A, M = np.empty((p, p)), np.zeros((p + 1, p + 1))
    gap, work = np.empty(p + 1), np.empty(p + 1)
    result = np.zeros(len(jobs))
    first = int(np.intp(1))  # For a literal 1, Numba would compile `_solve` a second time.
    for job in range(len(jobs)):
        model, one, two = jobs[job, 0], jobs[job, 1], jobs[job, 2]
        for letter in range(counts.shape[1]):
            added = counts[two, letter] if two >= 0 else 0.0
            n = counts[one, letter] + added
            if n == 0:
                continue
            share = added / n
            for i in range(p):
                gap[i] = means[two, letter, i] - means[one, letter, i]
                M[i + 1, 0] = math.sqrt(n) * (means[one, letter, i] + share * gap[i] - mu[model, letter, i])
            weight = counts[one, letter] * share

            if nw == math.inf:
                for i in range(p):
                    for j in range(i + 1):
                        A[i, j] = U[model, letter, i, j] + n * B[model, letter, i, j]
                ln_m = 0.5 * (ln_det_U[model, letter] - _cholesky(A))
                _solve(A, M, first)
                for i in range(p):
                    ln_m -= 0.5 * M[i + 1, 0] ** 2
                if weight > 0:
                    for i in range(p):
                        M[i + 1, 0] = gap[i]
                        for j in range(i + 1):
                            A[i, j] = U[model, letter, i, j]
                    _cholesky(A)
                    _solve(A, M, first)
                    for i in range(p):
                        ln_m -= 0.5 * weight * M[i + 1, 0] ** 2
                result[job] += ln_m
                continue

            for i in range(p):
                for j in range(p):
                    M[i + 1, j + 1] = n * B[model, letter, i, j]
                    A[i, j] = U[model, letter, i, j] + scatters[one, letter, i, j]
                    if added > 0:
                        A[i, j] += scatters[two, letter, i, j] + weight * gap[i] * gap[j]
            nu = nw - p - 1
            a = (nu + n) / 2
            ln_m = nu / 2 * ln_det_U[model, letter] - a * _cholesky(A) - n * p / 2 * math.log(math.pi)
            for i in range(p):
                ln_m += math.lgamma(a - i / 2) - math.lgamma((nu - i) / 2)

            # With A = LLᵀ, the first row becomes z = √n L⁻¹(x̄ − μ) and the rest L⁻¹(nB)L⁻ᵀ.
            _solve(A, M, p + 1)
            for i in range(1, p + 1):
                for j in range(i):
                    M[i, j], M[j, i] = M[j, i], M[i, j]
            _solve(A, M, p + 1)
            _tridiagonalise(M, gap, work)
            result[job] += ln_m + _ln_mixture(M, a)
    return result
