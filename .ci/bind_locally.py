"""Makes some 64-bit ELF libraries use their own symbols, whatever else a process has loaded.

conda-forge's PoCL and its lavapipe need different releases of LLVM, which would call into each other and crash. PoCL puts
its clang where every library looks first, and the loader gives a whole process one copy of a unique symbol.
"""

import struct
import sys
from pathlib import Path

DYNAMIC_SECTION, SYMBOL_SECTION = 6, 11
SYMBOLIC, RELATIVE_COUNT = 16, 0x6FFFFFF9
WEAK, UNIQUE = 2, 10

for path in map(Path, sys.argv[1:]):
    data = bytearray(path.read_bytes())
    sections, size, count = struct.unpack_from("<Q10xHH", data, 0x28)
    for section in range(sections, sections + size * count, size):
        kind, start, length, step = struct.unpack_from("<4xI16xQQ16xQ", data, section)
        for entry in range(start, start + length, step) if kind in (DYNAMIC_SECTION, SYMBOL_SECTION) else ():
            # That count is only a hint, so its entry can be spared.
            if kind == DYNAMIC_SECTION and struct.unpack_from("<Q", data, entry)[0] == RELATIVE_COUNT:
                struct.pack_into("<QQ", data, entry, SYMBOLIC, 0)
            if kind == SYMBOL_SECTION and data[entry + 4] >> 4 == UNIQUE:
                data[entry + 4] = WEAK << 4 | data[entry + 4] & 15
    # The file is a hard link into the cache of packages.
    path.unlink()
    path.write_bytes(data)
