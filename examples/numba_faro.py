"""Has faro generate Numba's code. Call `numba_faro.install()` before the first compilation.

Numba still builds and optimises each module. LLVM then asks its object cache for the module's
object before it generates one, and faro answers.
"""

import ctypes
from typing import Any

from numba.core.registry import cpu_target


class Options(ctypes.Structure):
    """`faro_options`."""

    _fields_ = (
        ("input_name", ctypes.c_char_p),
        ("triple", ctypes.c_char_p),
        ("cpu", ctypes.c_char_p),
        ("features", ctypes.c_char_p),
        ("threads", ctypes.c_uint),
        ("frame_pointer", ctypes.c_uint),
        ("unoptimized", ctypes.c_bool),
        ("medium_code_model", ctypes.c_bool),
        ("file_type", ctypes.c_uint),
        ("position_dependent", ctypes.c_bool),
        ("function_sections", ctypes.c_bool),
        ("data_sections", ctypes.c_bool),
    )


class Compiler:
    """Counts the modules that faro has compiled, and keeps its reasons for leaving any to LLVM."""

    def __init__(self, library: str, cpu: str, features: str) -> None:
        self.compiled = 0
        self.declined: list[str] = []
        self._options = Options(cpu=cpu.encode(), features=features.encode())
        self._faro = faro = ctypes.CDLL(library)
        faro.faro_compile.restype = faro.faro_output_data.restype = ctypes.c_void_p
        faro.faro_output_size.restype = ctypes.c_size_t
        faro.faro_error_message.restype = ctypes.c_char_p

    def compile(self, bitcode: bytes) -> bytes | None:
        faro, output = self._faro, ctypes.c_void_p()
        size, options = ctypes.c_size_t(len(bitcode)), ctypes.byref(self._options)
        error = ctypes.c_void_p(faro.faro_compile(bitcode, size, options, ctypes.byref(output)))
        if error:
            self.declined.append(faro.faro_error_message(error).decode())
            faro.faro_error_free(error)
            return None
        code = ctypes.string_at(faro.faro_output_data(output), faro.faro_output_size(output))
        faro.faro_output_free(output)
        self.compiled += 1
        return code


def install(library: str = "libfaro.so") -> Compiler:
    codegen = cpu_target.target_context.codegen()
    hooks = codegen._library_class
    _, cpu, features = codegen.magic_tuple()
    compiler = Compiler(library, cpu, features)

    def find_object(module: Any) -> bytes | None:
        # Numba's own hooks read and write the files of `cache=True`.
        code: bytes | None = hooks._object_getbuffer_hook(module)
        if code is None and (code := compiler.compile(module.as_bitcode())) is not None:
            hooks._object_compiled_hook(module, code)
        return code

    codegen._engine.set_object_cache(hooks._object_compiled_hook, find_object)
    return compiler
