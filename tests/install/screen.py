"""An X server whose screen a test can read."""
import struct
import subprocess
from collections import Counter


class Screen:
    def __init__(self, folder, width, height):
        self.file = folder / "Xvfb_screen0"
        self.size = width * height * 4
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-noreset", "-fbdir", folder, "-screen", "0", f"{width}x{height}x24"],
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.display = ":" + self.server.stdout.readline().strip()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.terminate()
        self.server.communicate()

    def colours(self):
        """How many pixels have each (red, green, blue)."""
        pixels = self.file.read_bytes()[-self.size:]
        return Counter((red, green, blue) for blue, green, red, _ in struct.iter_unpack("4B", pixels))
