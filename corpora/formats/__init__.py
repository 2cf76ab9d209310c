"""One module a format. Each has `shards`, which cuts a stream into parts to be parsed later."""
