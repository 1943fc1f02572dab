"""Compiles the compute shader on standard input, and prints what the driver says of the result."""

import sys
from ctypes import CDLL, CFUNCTYPE, byref, c_char_p, c_int, c_void_p
from typing import Any

EGL_PLATFORM_SURFACELESS, EGL_CONTEXT_CLIENT_VERSION, EGL_NONE = 0x31DD, 0x3098, 0x3038
GL_RENDERER, GL_DEBUG_OUTPUT, GL_DEBUG_OUTPUT_SYNCHRONOUS = 0x1F01, 0x92E0, 0x8242
GL_COMPUTE_SHADER, GL_LINK_STATUS = 0x91B9, 0x8B82

egl = CDLL("libEGL.so.1")
egl.eglGetProcAddress.restype = c_void_p


def call(name: str, *arguments: object, gives: Any = c_int) -> Any:
    return CFUNCTYPE(gives)(egl.eglGetProcAddress(name.encode()))(*arguments)


DebugCallback = CFUNCTYPE(None, c_int, c_int, c_int, c_int, c_int, c_char_p, c_void_p)
print_message = DebugCallback(lambda *details: print(details[5].decode()))


def open_context() -> None:
    display = c_void_p(
        call("eglGetPlatformDisplay", EGL_PLATFORM_SURFACELESS, None, None, gives=c_void_p)
    )
    assert call("eglInitialize", display, None, None)
    version = (c_int * 3)(EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE)
    context = c_void_p(call("eglCreateContext", display, None, None, version, gives=c_void_p))
    assert call("eglMakeCurrent", display, None, None, context)
    call("glDebugMessageCallback", print_message, None)
    call("glEnable", GL_DEBUG_OUTPUT)
    call("glEnable", GL_DEBUG_OUTPUT_SYNCHRONOUS)


if __name__ == "__main__":
    open_context()
    print(call("glGetString", GL_RENDERER, gives=c_char_p).decode())
    text = c_char_p(sys.stdin.buffer.read())
    program = call("glCreateShaderProgramv", GL_COMPUTE_SHADER, 1, byref(text))
    linked = c_int()
    call("glGetProgramiv", program, GL_LINK_STATUS, byref(linked))
    sys.exit(0 if linked.value else "the shader did not build")
