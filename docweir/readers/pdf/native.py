"""Calling pdfium's C functions in bulk.

A page needs thousands of calls. pypdfium2's bindings check each argument and release the GIL, which costs more than
the calls themselves. These functions do neither, and `starmap` runs the calls without Python code in between. Arguments
must be handles, small integers, ctypes values or references. Results are written to one shared buffer, so callers must
hold `docweir.file_formats.pdf.PDFIUM_LOCK`.
"""

import ctypes
import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import compress, repeat, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Address = ctypes.c_void_p  # As a result type, it yields an integer, or None for NULL.

MAX_COORDINATE = 1e9  # points; far beyond any page
_BATCH_SIZE = 4096
_RESULT_BYTES = 32  # the size of the largest result, a box of four doubles
_buffer = (ctypes.c_double * (_BATCH_SIZE * _RESULT_BYTES // 8))()
# Views of the buffer, with one row for each call of a batch.
_floats = np.frombuffer(memoryview(_buffer), np.float32).reshape(_BATCH_SIZE, -1)
_doubles = np.frombuffer(memoryview(_buffer), np.float64).reshape(_BATCH_SIZE, -1)
_integers = np.frombuffer(memoryview(_buffer), np.uint32).reshape(_BATCH_SIZE, -1)


class Handle(ctypes.c_void_p):
    """A pointer to a pdfium object. ctypes returns a subclass unchanged, but converts a `c_void_p` to an integer."""


# The result is valid only as an argument. It saves a conversion in every call.
_to_argument: Callable[[int | None], Handle] = Address.from_param  # type: ignore[assignment]


def to_handle(pointer: Any) -> Handle:
    """Convert a pypdfium2 pointer to an argument for the functions of this module."""
    return _to_argument(ctypes.cast(pointer, Address).value)


def to_handles(addresses: Iterable[int | None]) -> list[Handle]:
    """Convert `addresses` to arguments for the functions of this module."""
    return list(map(_to_argument, addresses))


def select_handles(objects: Sequence[Handle], is_selected: Flags) -> list[Handle]:
    """Return the `objects` for which `is_selected` is True."""
    return list(compress(objects, is_selected.tobytes()))


@cache
def get_function(name: str, result_type: Any = ctypes.c_int) -> Callable[..., Any]:
    """Return the pdfium function `name`, bound so that it checks no arguments and keeps the GIL."""
    return ctypes.PYFUNCTYPE(result_type)(ctypes.cast(getattr(raw, name), Address).value or 0)


def call_per_index(name: str, owner: Handle, indices: Iterable[Any], result_type: Any = ctypes.c_int) -> list[Any]:
    """Return the result of `name(owner, index)` for each index."""
    return list(starmap(get_function(name, result_type), zip(repeat(owner), indices, strict=False)))


def call_per_handle(name: str, handles: Iterable[Any], result_type: Any = ctypes.c_int) -> list[Any]:
    """Return the result of `name(handle)` for each handle."""
    return list(starmap(get_function(name, result_type), zip(handles)))  # noqa: RUF058 - `map` allocates a tuple per call


def read_structs(name: str, owner: Handle, indices: Sequence[int], count: int) -> Floats:
    """Return the first `count` floats of the struct that `name(owner, index, &result)` writes for each index."""
    return _read_outputs(name, [repeat(owner)], indices, [0], _floats[:, :count])


def read_floats(name: str, handles: Sequence[Handle], count: int) -> Floats:
    """Return the `count` floats that `name(handle, &first, &second, ...)` writes for each handle."""
    return _read_outputs(name, [], handles, range(0, 4 * count, 4), _floats[:, :count])


def read_integers(name: str, handles: Sequence[Handle], count: int) -> Floats:
    """Return the `count` unsigned integers that `name(handle, &first, &second, ...)` writes for each handle."""
    return _read_outputs(name, [], handles, range(0, 4 * count, 4), _integers[:, :count])


def read_origins(text_page: Handle, indices: Sequence[int]) -> Floats:
    """Return the x and y at which each character starts on its baseline."""
    return _read_outputs("FPDFText_GetCharOrigin", [repeat(text_page)], indices, [0, 8], _doubles[:, :2])


def read_glyph_boxes(text_page: Handle, indices: Sequence[int]) -> Floats:
    """Return the left, bottom, right and top of each character's outline."""
    return _read_outputs("FPDFText_GetCharBox", [repeat(text_page)], indices, [0, 16, 8, 24], _doubles[:, :4])


def read_matrices(objects: Sequence[Handle]) -> Floats:
    """Return the first four numbers of each object's matrix, which scale and rotate it."""
    return _read_outputs("FPDFPageObj_GetMatrix", [], objects, [0], _floats[:, :4])


def read_matrix(page_object: Handle) -> list[float]:
    """Return the six numbers of one object's matrix."""
    get_function("FPDFPageObj_GetMatrix")(page_object, _buffer)
    return sanitize_list(_floats[0, :6].tolist())


def read_baseline_vector(text_page: Handle, index: int) -> list[float]:
    """Return the first two numbers of one character's matrix, which point along its baseline."""
    get_function("FPDFText_GetMatrix")(text_page, index, _buffer)
    return sanitize_list(_floats[0, :2].tolist())


def read_utf16_string(function: Any, *arguments: Any) -> str:
    """Return the string from a pypdfium2 `function` whose last arguments are a UTF-16 buffer and its size in bytes."""
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, function.argtypes[-2]), size)
    return buffer.raw[:-2].decode("utf-16-le", errors="replace")


def sanitize_array(values: Floats) -> Floats:
    """Replace NaN and values beyond `MAX_COORDINATE` by 0. A damaged matrix can position text at infinity."""
    is_valid = abs(values) < MAX_COORDINATE
    return values if np.count_nonzero(is_valid) == is_valid.size else np.where(is_valid, values, 0)


def sanitize_list(values: list[float]) -> list[float]:
    """Apply `sanitize_array` to a short list, without the cost of an array if all values are valid."""
    return values if math.hypot(*values) < MAX_COORDINATE else sanitize_array(np.array(values)).tolist()


def _read_outputs(
    name: str, owners: list[Iterable[Any]], items: Sequence[Any], offsets: Iterable[int], buffer_view: NDArray[Any]
) -> Floats:
    """Call `name` for each item, with output pointers to `offsets` in its row of the buffer, and return those rows."""
    function, references = get_function(name, None), list(map(_get_references, offsets))
    columns = np.empty((buffer_view.shape[1], len(items)))  # Callers work on whole columns.
    for start in range(0, len(items), _BATCH_SIZE):
        batch = items[start : start + _BATCH_SIZE]
        deque(starmap(function, zip(*owners, batch, *references, strict=False)), maxlen=0)
        columns[:, start : start + _BATCH_SIZE] = buffer_view[: len(batch)].T
    return sanitize_array(columns).T


@cache
def _get_references(offset: int) -> list[Any]:
    """Return a pointer to byte `offset` of each buffer row. Creating one costs as much as a call, hence the cache."""
    return [ctypes.byref(_buffer, _RESULT_BYTES * index + offset) for index in range(_BATCH_SIZE)]
