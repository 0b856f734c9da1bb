"""Parses the commands that end in `-- COMMAND...`."""

import click


class LaunchCommand(click.Command):
    """Passes all that follows `--` on untouched, as the parameter `program`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ours, program = args[:split], args[split + 1 :]
        wants_help = set(ours) & set(ctx.help_option_names)
        if not (program or wants_help or ctx.resilient_parsing):
            raise click.UsageError(f"name the program after `--`: {ctx.command_path} -- ./app", ctx)
        rest = super().parse_args(ctx, ours)
        ctx.params["program"] = program
        return rest

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "-- COMMAND..."]


static_option = click.option(
    "--static", is_flag=True, help="Also record an allocator that is linked into the program."
)
