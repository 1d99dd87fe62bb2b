"""Tensors of PyTorch. Imported when the first one is seen."""

from __future__ import annotations

import numpy as np
import torch
from torch.autograd.forward_ad import unpack_dual

from ._view import DOUBLE, SINGLE, Array, DType, Shape, View

TORCH_TYPES = {
    SINGLE.real: torch.float32,
    DOUBLE.real: torch.float64,
    SINGLE.complex: torch.complex64,
    DOUBLE.complex: torch.complex128,
}


class TorchView(View):
    def __init__(self, array: Array, name: str) -> None:
        if array.is_cuda:
            self.gpu = array.get_device()
        if (self.gpu is None and not array.is_cpu) or array.layout is not torch.strided:
            raise TypeError(
                f"{name} is a {array.layout} tensor on {array.device}; "
                "it must be dense, on the CPU or on a CUDA device"
            )
        super().__init__(array, name)
        if array.requires_grad or unpack_dual(array).tangent is not None:
            self.requires_grad, self.tracked = True, torch.is_grad_enabled()

    @property
    def version(self) -> int:
        return int(self.array._version) if self.array.requires_grad else 0

    @property
    def dtype(self) -> DType:
        dtype = self.array.dtype
        if dtype.is_complex:
            return (DOUBLE if dtype == torch.complex128 else SINGLE).complex
        if dtype.is_floating_point:
            return (DOUBLE if dtype == torch.float64 else SINGLE).real
        return np.dtype(np.int64)

    @staticmethod
    def address_of(array: Array) -> int:
        return int(array.data_ptr())

    def holds(self, dtype: DType) -> bool:
        # conj() and some negations only set a flag on the tensor, and leave its memory as it is.
        tensor = self.array
        return tensor.dtype == TORCH_TYPES[dtype] and not (tensor.is_conj() or tensor.is_neg())

    def stride(self, dtype: DType) -> int:
        return int(self.array.stride(0)) if self.holds(dtype) else 0

    def is_packed(self, dtype: DType) -> bool:
        return self.holds(dtype) and self.array.is_contiguous()

    def new_array(self, shape: Shape, dtype: DType) -> Array:
        return self.array.new_empty(shape, dtype=TORCH_TYPES[dtype])

    def convert(self, dtype: DType) -> Array:
        return self.allocate(self.shape, dtype).copy_(self.array.detach())

    def claim(self) -> bool:
        torch.autograd.graph.increment_version(self.array)
        return True

    def stream(self) -> tuple[int, object]:
        # torch.cuda.current_stream is many times slower. PyTorch never destroys a stream.
        return torch._C._cuda_getCurrentRawStream(self.gpu), None

    def order(self, first: int, then: int) -> None:
        self._wrap(then).wait_stream(self._wrap(first))

    def _wrap(self, handle: int) -> torch.cuda.Stream:
        if handle == 0:  # for which ExternalStream would make a new stream
            return torch.cuda.default_stream(self.gpu)
        return torch.cuda.ExternalStream(handle, self.gpu)
