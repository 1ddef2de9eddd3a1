"""What every command refuses: an option whose value would be lost without a word."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand, TyperOption

from edgescene.cli.messages import wrong_usage


class StrictCommand(TyperCommand):
    """Refuses an option that takes one value, if it is repeated or empty.

    Click would keep only the last. An empty value is most often a shell variable that is not set.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Check the options, and then parse them as usual."""
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if not isinstance(option, TyperOption) or option.multiple:
                continue
            name = " or ".join([option.opts[0], *option.secondary_opts])
            if count > 1 and (option.secondary_opts or not option.is_flag):
                wrong_usage(f"{name} is given {count} times, but takes one value; give it once")
            if values.get(option.name or "") == "":
                wrong_usage(f"{name} is empty; give it a value, or leave it out")
        return super().parse_args(ctx, args)
