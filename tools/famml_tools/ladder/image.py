"""What the ladder's image provides, as of May 2026, from aiarena/aiarena-docker-base."""

PYTHON = "3.12"
GLIBC = 34
"""The newest that a wheel may ask for. The ladder's Debian has 2.36 or later."""
EXTENSIONS = (".cpython-312-x86_64-linux-gnu.so", ".abi3.so", ".so")
"""The endings of the compiled modules that it can import."""

PACKAGES = {
    "aiohttp": "3.13.5",
    "aiohttp-jinja2": "1.6",
    "attrs": "26.1.0",
    "burnysc2": "7.2.1",
    "certifi": "2026.2.25",
    "filelock": "3.25.2",
    "future": "1.0.0",
    "gym": "0.26.2",
    "h5py": "3.16.0",
    "imutils": "0.5.4",
    "jinja2": "3.1.6",
    "loguru": "0.7.3",
    "more-itertools": "11.0.0",
    "mpyq": "0.2.5",
    "multidict": "6.7.1",
    "numpy": "2.4.4",
    "opencv-contrib-python": "4.13.0.92",
    "opencv-python": "4.13.0.92",
    "pandas": "2.3.3",
    "portpicker": "1.6.0",
    "protobuf": "7.34.1",
    "psutil": "7.2.2",
    "pydantic": "2.12.5",
    "pydantic-core": "2.41.5",
    "pygame": "2.6.1",
    "pyglet": "2.1.13",
    "pys2clientprotocol": "1.0.2",
    "python-utils": "3.9.1",
    "pyyaml": "6.0.3",
    "requests": "2.33.1",
    "rich": "14.3.3",
    "river": "0.23.0",
    "scikit-image": "0.26.0",
    "scikit-learn": "1.8.0",
    "scipy": "1.17.1",
    "six": "1.17.0",
    "sqlalchemy": "2.0.48",
    "stable-baselines3": "2.8.0",
    "tensorflow-cpu": "2.20.0",
    "termcolor": "3.3.0",
    "torch": "2.11.0",
    "torch-optimizer": "0.3.0",
    "tqdm": "4.67.3",
    "urllib3": "2.6.3",
    "uvloop": "0.22.1",
    "websockets": "16.0",
    "yarl": "1.23.0",
}
"""Those that a bot can rely on, with their versions."""

INCIDENTAL = (
    *("cloudpickle", "gymnasium", "imageio", "joblib", "keras", "matplotlib", "networkx"),
    *("packaging", "pillow", "setuptools", "sympy", "tensorboard", "torchvision"),
)
"""The better known of those that others bring along. `--with` sends them all the same."""

_IMPORTED_AS = {
    "attrs": "attr",
    "burnysc2": "sc2",
    "opencv-python": "cv2",
    "protobuf": "google",
    "pys2clientprotocol": "s2clientprotocol",
    "pyyaml": "yaml",
    "scikit-image": "skimage",
    "scikit-learn": "sklearn",
    "tensorflow-cpu": "tensorflow",
}
MODULES = frozenset(_IMPORTED_AS.get(name, name.replace("-", "_")) for name in PACKAGES)
"""The names by which `PACKAGES` are imported."""
