#include "aesbench/command_line.hpp"
#include "aesbench/target.hpp"

int main(int argc, char** argv) {
  return aesbench::run_command_line(argc, argv, aesbench::builtin_backends());
}
