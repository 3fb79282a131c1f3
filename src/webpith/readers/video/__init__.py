"""Captions, frames and speech of a video. The decoder and the speech runtime load only in workers."""
