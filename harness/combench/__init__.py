"""Shows how an instruction combiner reaches its fixpoint."""
