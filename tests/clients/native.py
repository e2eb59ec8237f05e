"""The least of the native protocol, at its oldest revision: enough for statements that give one String, or nothing."""

import socket

REVISION = 54406
BLOCK_INFO = b"\x01\x00\x02\xff\xff\xff\xff\x00"


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


def string(text: str) -> bytes:
    return varint(len(text.encode())) + text.encode()


class NativeConnection:
    def __init__(self, port: int, timeout: float) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout)
        self.reader = self.socket.makefile("rb")
        self.socket.sendall(b"\0" + string("test") + b"\1\1" + varint(REVISION) + string("") * 3)
        self.read("vsvvvssv")

    def close(self) -> None:
        self.reader.close()
        self.socket.close()

    def number(self) -> int:
        byte = self.reader.read(1)[0]
        return byte if byte < 128 else byte - 128 + self.number() * 128

    def text(self) -> str:
        return self.reader.read(self.number()).decode()

    def read(self, fields: str) -> None:
        """Passes over varints and strings."""
        for field in fields:
            self.number() if field == "v" else self.text()

    def send(self, sql: str) -> None:
        query = b"\1" + string("") + b"\0" + string("") + b"\2\0" + string(sql)
        self.socket.sendall(query + b"\2" + string("") + BLOCK_INFO + b"\0\0")

    def cancel(self) -> None:
        self.socket.sendall(b"\3")

    def receive(self) -> str:
        """The result as lines."""
        lines = ""
        while (packet := self.number()) != 5:
            if packet == 1:
                self.reader.read(1 + len(BLOCK_INFO))
                _, rows = self.number(), self.number()
                self.read("ss")
                lines += "".join(self.text() + "\n" for _ in range(rows))
            elif packet == 2:
                self.reader.read(4)
                raise RuntimeError(self.text(), self.text())
            else:
                self.read({3: "vvv", 6: "vvvvvv"}[packet])
        return lines
