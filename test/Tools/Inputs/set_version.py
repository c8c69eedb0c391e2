"""Prints a bytecode file with another version of one dialect: FILE DIALECT VERSION."""

import io
import sys
from pathlib import Path

STRINGS, DIALECTS = 0, 1
data = bytearray(Path(sys.argv[1]).read_bytes())
stream = io.BytesIO(data)


def read_varint():
    first = stream.read(1)
    size = (first[0] & -first[0]).bit_length()
    return int.from_bytes(first + stream.read(size - 1), "little") >> size


# The magic number, the format's version and the producer come before the sections.
stream.seek(data.index(0, 5) + 1)
sections = {}
while code := stream.read(1):
    size = read_varint()
    sections[code[0]] = stream.tell()
    stream.seek(size, io.SEEK_CUR)

stream.seek(sections[STRINGS])
sizes = [read_varint() for _ in range(read_varint())]
strings = [stream.read(size)[:-1].decode() for size in reversed(sizes)]

stream.seek(sections[DIALECTS])
for _ in range(read_varint()):
    name, has_version = divmod(read_varint(), 2)
    if has_version:
        stream.read(1)
        size = read_varint()
        if strings[name] == sys.argv[2]:
            data[stream.tell()] = int(sys.argv[3]) << 1 | 1
        stream.seek(size, io.SEEK_CUR)
sys.stdout.buffer.write(data)
