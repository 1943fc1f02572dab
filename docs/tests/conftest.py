def pytest_configure(config):
    config.addinivalue_line("markers", "long: figures that take too long to simulate in every run")
