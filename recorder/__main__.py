"""The start of the `recorder` command, which `python -m recorder` runs too."""

from recorder.quick_import import quick_import


def main() -> None:
    quick_import("recorder.cli").main()


if __name__ == "__main__":
    main()
