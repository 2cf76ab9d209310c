"""Kernels: loops that run as plain Python until the work repays compiling them.

A new process needs most of a second to import numba and reach cached machine code, which is far
more than one text or one small query costs in the interpreter. So a kernel is written once, in the
part of Python that means the same to both, and a process switches when it has been kept busy.

That part is scalars, tuples, and arrays that are only indexed, measured or sliced on their one
axis. The interpreter sees arrays as memoryviews, whose items are Python's own numbers, and the
compiler assumes that integers never overflow, so hashes are computed with `multiply_add`. Kernels
allocate with `empty` and `zeros`, and call only functions marked `inline`.
"""

import functools
import inspect
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

P = ParamSpec("P")
R = TypeVar("R")

# A step is one turn of a simple loop, about half a microsecond in the interpreter. The patience is
# a third of what reaching compiled code costs. Every call is charged something, because a process
# that has made a hundred calls is likely to make many more.
PATIENCE = 500_000
STEPS_PER_CALL = 4_000

AHEAD = 12  # reads between a `prefetch` and its use: about the misses that a core can overlap

_LOW_BITS = (1 << 63) - 1
_inlined: set[Callable[..., Any]] = set()
_registered: set[Callable[..., Any]] = set()
_compiling = threading.Lock()


def empty(shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """`numpy.empty` for kernels."""
    return _viewed(np.empty(shape, dtype))  # type: ignore[no-any-return]


def zeros(shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """`numpy.zeros` for kernels."""
    return _viewed(np.zeros(shape, dtype))  # type: ignore[no-any-return]


def multiply_add(a: int, b: int, c: int) -> int:
    """`a * b + c`, modulo 2 ** 63."""
    return (a * b + c) & _LOW_BITS


def prefetch(array: NDArray[Any], index: int) -> None:
    """Ask the processor for `array[index]` ahead of its use. Any index is safe."""


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call `function`. To other callers it stays an ordinary function."""
    _inlined.add(function)
    return function


class Kernel(Generic[P, R]):
    """A function with an interpreted and a compiled form, which releases the GIL."""

    steps_taken = 0  # by every kernel in the process, since they share the cost of starting numba

    def __init__(self, function: Callable[P, R], steps: Callable[..., int]) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._steps = steps

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if Kernel.steps_taken < PATIENCE:
            Kernel.steps_taken += STEPS_PER_CALL + int(self._steps(*args, **kwargs))
            if Kernel.steps_taken < PATIENCE:
                return self.interpreted(*args, **kwargs)
        return self.compiled(*args, **kwargs)

    def interpreted(self, *args: P.args, **kwargs: P.kwargs) -> R:
        """Run as plain Python."""
        named = {name: _viewed(value) for name, value in kwargs.items()}
        result = self._function(*_viewed(args), **named)
        return _convert(result, memoryview, np.asarray)  # type: ignore[no-any-return]

    @functools.cached_property
    def compiled(self) -> Callable[P, R]:
        """The numba function, cached on disk wherever numba finds a folder that it can write."""
        with _compiling:
            return _compile(self._function)


def kernel(steps: Callable[..., int]) -> Callable[[Callable[P, R]], Kernel[P, R]]:
    """Make a function a `Kernel`. Given the same arguments, `steps` estimates its work.

    >>> @kernel(steps=len)
    ... def total(numbers):
    ...     result = 0
    ...     for number in numbers:
    ...         result += number
    ...     return result
    >>> total.interpreted(np.arange(5))
    10
    """
    return lambda function: Kernel(function, steps)


def compile_from_now_on() -> None:
    """Skip the interpreter, in a process that knows that it will be busy."""
    Kernel.steps_taken = PATIENCE


def put_off_compiling(steps: int) -> None:
    """Interpret so many more steps, in a process that knows that it will soon end."""
    Kernel.steps_taken -= steps


def _convert(value: Any, kind: type, conversion: Callable[[Any], Any]) -> Any:
    """Convert whatever is of one kind, also inside tuples and named tuples."""
    if isinstance(value, tuple):
        make = getattr(value, "_make", tuple)
        return make([_convert(item, kind, conversion) for item in value])
    return conversion(value) if isinstance(value, kind) else value


def _viewed(value: Any) -> Any:
    return _convert(value, np.ndarray, memoryview)


def _compile(function: Callable[P, R]) -> Callable[P, R]:
    import numba
    from numba.extending import register_jitable

    _teach_primitives()
    for helper in _inlined - _registered:
        register_jitable(forceinline=True, error_model="numpy")(helper)
        _registered.add(helper)

    # numba notices a change only in the kernel's own file, so name the cache after all of them.
    stamp = zlib.crc32(b"".join(Path(file).read_bytes() for file in sorted(_sources(function))))
    function.__qualname__ = f"{function.__name__}_{stamp:08x}"
    try:
        return numba.njit(function, nogil=True, error_model="numpy", cache=True)  # type: ignore[no-any-return]
    except RuntimeError:  # a read-only install and no home folder
        return numba.njit(function, nogil=True, error_model="numpy")  # type: ignore[no-any-return]


@functools.cache
def _teach_primitives() -> None:
    """Give numba its own `empty`, `zeros`, `multiply_add` and `prefetch`."""
    from llvmlite import ir
    from numba import types
    from numba.extending import intrinsic, overload

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to read, in every cache, as data
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *flags)])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *flags])

    def wrapping(a: Any, b: Any, c: Any) -> Any:
        return np.int64(np.uint64(a) * np.uint64(b) + np.uint64(c)) & _LOW_BITS

    overload(multiply_add, strict=False, jit_options={"forceinline": True})(
        lambda a, b, c: wrapping
    )
    fetch = intrinsic(lambda _, array, index: (types.void(array, types.intp), emit))
    overload(prefetch, inline="always")(lambda array, at: lambda array, at: fetch(array, at))
    overload(empty)(lambda shape, dtype: lambda shape, dtype: np.empty(shape, dtype))
    overload(zeros)(lambda shape, dtype: lambda shape, dtype: np.zeros(shape, dtype))


def _sources(function: Any) -> set[str]:
    """The files that define `function` and what it inlines."""
    used = (function.__globals__.get(name) for name in function.__code__.co_names)
    helpers = [f for f in used if isinstance(f, FunctionType) and f in _inlined]
    return {inspect.getfile(function)}.union(*map(_sources, helpers))
