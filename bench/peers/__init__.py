"""Programs that run in the peers' environment, each in a process of its own."""
