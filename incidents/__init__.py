"""The incident suite: real libraries, each leaking and fixed, and our answer to each."""
