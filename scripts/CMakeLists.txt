aesbench_pytest(analysis analysis LABELS slow)
