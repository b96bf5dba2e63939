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


def metrics(*names):
    return [dict(name=name, units="s" if name == "time" else "", scope="thread", instant=False, domain=None,
                 multiplexed=False, overhead=None, overhead_subtracted=False) for name in names]


def report(regions, **members):
    return dict(format="papiary", version=1, over="ranks", participants=2, regions=regions, problems=[], notes=[],
                metrics=metrics("calls", "time", "PAPI_TOT_INS", "PAPI_TOT_CYC")) | members


def series(*values):
    return dict(first=0, width=1, counts=[1] * len(values), sums=list(values))


def samples(functions):
    """The members for a program of one rank, with so many samples of 4 ms in each function."""
    def tree(names, rows):
        return dict(participants=1, metrics=metrics("samples", "time", *names), rows=[
            dict(path=path, kind=kind, open=False,
                 statistics=([over_ranks(count), over_ranks(count * 0.004)] * 2 + [None])[:2 + len(names)])
            for path, kind, count in rows])

    return dict(stacks=tree([], [([name], "work", count) for name, count in functions.items()]),
                functions=tree(["samples_with_callees", "with_callees", "thread_excess"],
                               [(["app"], "library", sum(functions.values())),
                                *[(["app", name], "work", count) for name, count in functions.items()]]),
                call_sites=tree(["call_time"], []))


def job(ranks, work, calls=None, start_up=0.05, program="app", cpu_wait=0, **members):
    """As `papiary run` reports it. `work` has the seconds of each marked region, or of None for unmarked work, and
    `calls` those of each MPI call: one number for all ranks, or a list with None for a rank that stays out."""
    def by_rank(seconds):
        return seconds if isinstance(seconds, list) else [seconds] * ranks

    def sums(rows):
        return [sum(by_rank(seconds)[rank] or 0 for seconds in rows.values()) for rank in range(ranks)]

    def row(name, kind, seconds):
        own = [each for each in by_rank(seconds) if each is not None]
        return region(["(whole run)"] + [name] * (kind != "root"), own) | dict(kind=kind)

    useful, in_mpi = sums(work), sums(calls or {})
    after = [own + mpi for own, mpi in zip(useful, in_mpi)]
    whole = [start_up + each for each in after]
    regions = [row("", "root", whole), row("(starting MPI)", "mpi_start", 0.8 * start_up),
               *[row(name, "work", seconds) for name, seconds in work.items() if name],
               *[row(name, "mpi_call", seconds) for name, seconds in (calls or {}).items()]]
    figures = dict(run_time=whole, start_up_time=[start_up] * ranks, time_after_start_up=after,
                   useful_time=[start_up + each for each in useful], useful_after_start_up=useful,
                   communication_time=in_mpi, mpi_share=[mpi / run for mpi, run in zip(in_mpi, whole)],
                   cpu_wait_time=[cpu_wait] * ranks)
    return report(regions, participants=ranks, caveats=[], facts=dict(program=program, date="2030-01-02T03:04:05Z"),
                  **{name: over_ranks(*values) for name, values in figures.items()}) | members
