"""Videos on YouTube and on this machine. Each has a module that finds its parts; `reading` uses them."""
