"""Records a process until the answer to why it grows is settled."""
