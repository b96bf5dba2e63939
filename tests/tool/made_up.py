"""Reports in JSON with given values."""


def over_ranks(*values):
    return dict(sum=sum(values), min=min(values), max=max(values), max_at=values.index(max(values)),
                contributors=len(values))


def region(path, seconds=(1, 1), instructions=100, cycles=100, longest=0.5):
    """`path` is a name or a list of names, and `seconds` has a time for each rank."""
    statistics = [[1] * len(seconds), seconds, [instructions] * len(seconds), [cycles] * len(seconds)]
    return dict(path=[path] if isinstance(path, str) else path, open=False,
                statistics=[over_ranks(*values) for values in statistics],
                longest_visit=over_ranks(longest, longest))


def report(regions, **members):
    metrics = [dict(name=name, units="s" if name == "time" else "", scope="thread", instant=False, domain=None,
                    multiplexed=False, overhead=None, overhead_subtracted=False)
               for name in ("calls", "time", "PAPI_TOT_INS", "PAPI_TOT_CYC")]
    return dict(format="papiary", version=1, over="ranks", participants=2, metrics=metrics, regions=regions,
                problems=[], notes=[]) | members
