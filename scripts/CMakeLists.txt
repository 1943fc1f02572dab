aesbench_pytest(analysis aesbench LABELS slow)
aesbench_pytest(run_script test_run.py LABELS lint)
