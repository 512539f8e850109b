"""Law 1. Damage any one thing that the subject prints, writes or returns, and the run fails."""

from hypothesis import strategies as st

from laws.projects import plant, project_of, verdicts_of


def check(cases, data, program=None):
    with project_of(cases, program) as project:
        right = project.run()
        assert (right.statuses, right.exit) == (verdicts_of(cases), 0), (
            "the right subject is not green"
        )
        for _ in range(2):
            expected, damages = verdicts_of(cases), {}
            for top in ("src", "reference"):
                project.write(f"{top}/damage", "")
            for case in cases:
                mode, *_ = damages[case.name] = data.draw(
                    st.sampled_from(case.damages()), label=case.name
                )
                plant(project, case, *damages[case.name])
                expected[case.id_in(mode)] = "failed"
            wrong = project.run()
            assert (wrong.statuses, wrong.exit) == (expected, 1), (
                f"a wrong subject is not red: {damages}"
            )
            if program is None:
                causes = wrong.report["details"]["causes"]
                failed = {name for name, status in expected.items() if status == "failed"}
                assert {name for cause in causes for name in cause["entries"]} == failed
