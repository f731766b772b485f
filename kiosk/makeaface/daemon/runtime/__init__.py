"""The event loop, its worker threads, and the supervision and reporting of faults."""
