"""Makes a data set: many labelled pictures of one scene, each varied at random, on many cores or many machines."""
from .making import generate, sample
from .worker import SampleError, Vary

__all__ = ["SampleError", "Vary", "generate", "sample"]
