#include "aesbench/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "api/sizes.hpp"
#include "api/text.hpp"
#include "cli/commands.hpp"
#include "cli/mishap.hpp"
#include "plan/user_files.hpp"
#include "system/files.hpp"
#include "system/interrupt.hpp"

namespace aesbench {
namespace {

// These parse their own options, in Python.
const std::vector<std::pair<std::string, std::string>> analysis_commands = {
    {"plot", "Draw a rate or another figure against size, burst, keys or settings"},
    {"report", "Write a page that says what to use, and whether offloading pays"},
    {"table", "Lay results out by their settings, as text, Markdown, CSV or LaTeX"},
    {"compare", "Compare two result files; exit 4 on a regression"},
    {"gate", "Time two builds in turn; exit 4 on a regression"},
    {"reproduce", "Run a paper's experiments on a model, and compare with its figures"},
};

constexpr const char* examples = R"(Examples:
  aesbench
      Show on one screen what this machine does, and which cipher to use on it
  aesbench --backend openssl,native --cipher aes-256-gcm --sizes 64..16K
      Race OpenSSL against our own code, at each size from 64 bytes to 16 KiB
  aesbench --backend openssl --workload esp-imix --keys 1,64 --output run.csv
      Time IPsec packets under one key and under 64, and save the rows)";

using Words = std::vector<std::string>;

CLI::Option* add_list(CLI::App& app, const char* name, Words& words, const char* help) {
  auto* option = app.add_option(name, words, help)->type_name("LIST")->allow_extra_args(false);
  return option->default_str(words.empty() ? "" : words[0]);
}

void add_backends(CLI::App& app, Words& backends) {
  add_list(app, "--backend", backends, "What to run: NAME, NAME:KERNEL, NAME:all, all, or all:all")
      ->default_str("all");
}

void add_settings(CLI::App& app, Words& settings) {
  add_list(app, "--set", settings,
           "A setting, as BACKEND.NAME=VALUE; `aesbench list BACKEND` shows them");
}

void add_seed(CLI::App& app, std::uint64_t& seed) {
  const auto read = [&seed](const std::string& text) {
    seed = Settings({Setting::integer("--seed", 1, 0, 1LL << 52, "")})
               .set("--seed", text)
               .integer("--seed");
  };
  app.add_option_function<std::string>("--seed", read, "The seed for the random keys and data")
      ->type_name("N")
      ->default_str("1");
}

// A number and perhaps a unit. Read here, since the option library follows the program's locale.
double parse_seconds(const char* name, const std::string& text) {
  std::string number = lower(trim(text));
  double scale = 1;
  for (const auto& [unit, seconds] :
       {std::pair{"ms", 1e-3}, {"us", 1e-6}, {"µs", 1e-6}, {"μs", 1e-6}, {"ns", 1e-9}, {"s", 1}}) {
    if (!number.ends_with(unit)) continue;
    number.erase(number.rfind(unit));
    scale = seconds;
    break;
  }
  if (number.starts_with('+')) number.erase(0, 1);
  if (number.starts_with("0,")) number[1] = '.';
  const std::optional<double> value = parse_decimal(trim(number));
  if (!value) {
    throw InputError(fmt::format("{} takes a time such as 0.02 or 5ms, not '{}'", name, text));
  }
  return *value * scale;
}

template <typename Seconds>
CLI::Option* add_seconds(CLI::App& app, const char* name, Seconds& seconds, const char* help) {
  const auto read = [name, &seconds](const std::string& text) {
    seconds = parse_seconds(name, text);
  };
  return app.add_option_function<std::string>(name, read, help)->type_name("SECONDS");
}

void add_time_limit(CLI::App& app, std::optional<double>& seconds) {
  add_seconds(app, "--time-limit", seconds,
              "When your own code or a driver counts as hung; by default after 30 s or more");
}

void add_arrivals(CLI::App& app, PlanOptions& plan) {
  app.add_option("--arrivals", plan.arrivals,
                 "When messages arrive under a load: poisson, even or recorded")
      ->default_str("poisson");
}

void add_load_options(CLI::App& app, PlanOptions& plan) {
  add_list(app, "--sizes", plan.sizes,
           "Message lengths in bytes: 4096, 2^12, 4K, 4kB, A..B, A..B:x4, A..B:+512")
      ->default_str(default_sizes);
  add_list(app, "--workload", plan.workloads,
           "In place of --sizes: a preset (see `list`), a mix such as 64x7+1500x1, or a file");
  add_list(app, "--burst", plan.bursts, "Messages in each call; by default 32, or 1 with --sizes");
  add_list(app, "--depth", plan.depths, "Bursts in flight, on a device that can hold several")
      ->default_str("1");
  add_list(app, "--keys", plan.keys,
           "The number of keys, or `flows` for a key to each flow of a capture")
      ->default_str("1");
  add_list(app, "--messages", plan.messages,
           "Messages in one pass of a workload; by default 1 MiB of them or more");
  add_list(app, "--rate", plan.rates, "Offer a load, such as 10Gbit/s, 500MB/s or 2Mpps");
  add_arrivals(app, plan);
}

void add_cpus(CLI::App& app, MeasureOptions& measure) {
  app.add_option("--cpus", measure.cpus, "Pin the threads to these CPUs, as in 0,2-3")
      ->type_name("LIST");
}

void add_outputs(CLI::App& app, SweepOptions& options) {
  app.add_option("--format", options.format, "The format on stdout: table, csv, json or markdown");
  app.add_option("--output", options.output, "Also save rows to FILE.csv, .json, .md or .txt");
  app.add_option("--label", options.plan.label, "Your name for this run, such as a commit");
}

void add_sweep_options(CLI::App& app, SweepOptions& options) {
  PlanOptions& plan = options.plan;
  add_backends(app, plan.backends);
  add_load_options(app, plan);
  add_list(app, "--cipher", plan.ciphers,
           "Such as aes-256-gcm, or all; by default the workload's, or aes-128-ecb");
  add_list(app, "--direction", plan.directions, "encrypt, decrypt or both")->default_str("encrypt");
  add_list(app, "--threads", plan.threads,
           "Copies of each case to run at once, on a CPU or an engine")
      ->default_str("1");
  add_cpus(app, options.measure);
  add_settings(app, plan.settings);
  app.add_option("--repetitions", options.measure.repetitions, "Samples of each measured case");
  add_seconds(app, "--min-time", options.measure.min_seconds, "The least time for one repetition")
      ->default_str(fmt::to_string(options.measure.min_seconds));
  add_seconds(app, "--max-time", options.measure.max_seconds,
              "When a slow case stops repeating; by default after 10 s or more");
  add_seed(app, options.measure.seed);
  app.add_flag("--in-place", options.in_place, "Write the output over the input");
  app.add_flag("--exact", options.measure.exact, "Simulate every cycle, however long it takes");
  app.add_flag("--dry-run", options.dry_run, "List the cases and run none");
  add_outputs(app, options);
  app.add_option("--unit", options.unit, "What a table counts: bytes, bits, messages or cycles");
  app.add_flag("--resume", options.resume, "Skip the cases already in the output file");
  app.add_option("--shard", plan.shard, "Split the sweep into N parts, and run part I")
      ->type_name("I/N");
}

CLI::App* add_profile_command(CLI::App& app, SweepOptions& options) {
  CLI::App* command =
      app.add_subcommand("profile", "Show on one screen what this machine does; the default");
  add_list(*command, "--backend", options.plan.backends,
           "Time only these backends; by default, all real hardware");
  add_settings(*command, options.plan.settings);
  add_outputs(*command, options);
  return command;
}

CLI::App* add_capacity_command(CLI::App& app, SweepOptions& options) {
  CLI::App* command = app.add_subcommand(
      "capacity", "Find which library, and how many cores, carry a load within a latency");
  PlanOptions& plan = options.plan;
  const auto add_one = [&](const char* name, Words& words, const char* type, const char* help) {
    return add_list(*command, name, words, help)->type_name(type);
  };
  add_one("--rate", plan.rates, "RATE", "The load to carry, such as 10Gbit/s, 500MB/s or 2Mpps");
  const auto needs_a_unit = [](const std::string& text) -> std::string {
    return lower(trim(text)).ends_with('s') ? "" : "give its unit, as in 50us or 2ms";
  };
  add_seconds(*command, "--p99", options.p99,
              "The latency within which 99% of messages must finish, such as 50us")
      ->type_name("TIME")
      ->check(needs_a_unit);
  add_one("--workload", plan.workloads, "NAME",
          "A preset (see `list`), a mix, a capture or a disk trace")
      ->default_str("esp-imix");
  add_one("--keys", plan.keys, "N",
          "The number of keys, or `flows` for a key to each flow of a capture")
      ->default_str("1");
  add_one("--cipher", plan.ciphers, "NAME", "By default, the workload's own");
  add_one("--direction", plan.directions, "NAME", "encrypt or decrypt")->default_str("encrypt");
  add_arrivals(*command, plan);
  add_one("--messages", plan.messages, "N",
          "Messages in a pass; many of them will not fit the cache");
  add_list(*command, "--backend", plan.backends,
           "Time only these backends; by default, all real hardware");
  add_list(*command, "--burst", plan.bursts, "Try only these burst sizes");
  add_list(*command, "--depth", plan.depths,
           "Try only these numbers of bursts in flight, on an engine");
  add_cpus(*command, options.measure);
  add_settings(*command, plan.settings);
  add_outputs(*command, options);
  return command;
}

CLI::App* add_command(CLI::App& app, ListOptions& options) {
  CLI::App* command =
      app.add_subcommand("list", "Show the backends, or the kernels, devices and settings of one");
  const auto add_names = [&options](const Words& names) {
    options.backends.insert(options.backends.end(), names.begin(), names.end());
  };
  command->add_option_function<Words>("backends", add_names, "The backends to show in full, or all")
      ->type_name("LIST");
  command->add_option_function<Words>("--backend", add_names, "The same, as an option")
      ->type_name("LIST")
      ->allow_extra_args(false);
  add_settings(*command, options.settings);
  command->add_option("--format", options.format, "table or json");
  return command;
}

CLI::App* add_command(CLI::App& app, VerifyOptions& options) {
  CLI::App* command = app.add_subcommand(
      "verify", "Check a backend's output, with built-in tests or files of test vectors");
  add_backends(*command, options.backends);
  add_settings(*command, options.settings);
  add_list(*command, "--cipher", options.ciphers, "Only these ciphers");
  add_list(*command, "--direction", options.directions, "encrypt, decrypt or both");
  add_seed(*command, options.seed);
  command->add_option("files", options.files, "ACVP JSON, or CAVP response files")->default_str("");
  return command;
}

template <typename Options>
void add_one_kernel(CLI::App& command, Options& options) {
  command.add_option("--backend", options.backend, "NAME or NAME:KERNEL")->required();
  add_settings(command, options.settings);
  command.add_option("--cipher", options.cipher, "The cipher, such as aes-256-ctr");
}

CLI::App* add_command(CLI::App& app, EncOptions& options) {
  CLI::App* command =
      app.add_subcommand("enc", "Encrypt or decrypt a stream, as `openssl enc -K -iv` does");
  add_one_kernel(*command, options);
  command->add_option("--key-file", options.key_file, "A file with the key, in hex or as bytes");
  command->add_option("--key", options.key,
                      "The key in hex; other users of the machine can see it");
  command->add_option("--iv", options.iv, "The IV in hex; ECB, XTS and Adiantum take none");
  command
      ->add_option("--sector-size", options.sector_size,
                   "For a disk: 512, 1024, 2048 or 4096 bytes")
      ->default_str("512");
  command
      ->add_option("--first-sector", options.first_sector,
                   "For a disk: the number of the first sector")
      ->default_str("0");
  command->add_flag("--iv-large-sectors", options.large_sector_numbers,
                    "For a disk: number whole sectors, not units of 512 bytes");
  command->add_flag("--decrypt", options.decrypt, "Decrypt the input");
  command->add_flag("--nopad", options.no_padding, "Use no PKCS #7 padding in ECB and CBC");
  command->add_option("--in", options.in, "A file, or - for stdin");
  command->add_option("--out", options.out, "A file, or - for stdout");
  return command;
}

CLI::App* add_command(CLI::App& app, DumpOptions& options) {
  CLI::App* command = app.add_subcommand("dump", "Print the code that a kernel runs");
  add_one_kernel(*command, options);
  command->add_option("--direction", options.direction, "encrypt or decrypt");
  command->add_option("--format", options.format, "text or binary");
  command->add_option("--output", options.output, "A file, or - for stdout");
  return command;
}

// Names the nearest option or command for a word that is neither.
void refuse_leftovers(const CLI::App& app) {
  const Words leftovers = app.remaining(true);
  if (leftovers.empty()) return;
  const CLI::App& active = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
  const std::string word = leftovers[0].substr(0, leftovers[0].find('='));
  Words known;
  if (word.starts_with('-')) {
    for (const CLI::Option* option : active.get_options()) {
      if (option->nonpositional()) known.push_back(option->get_name());
    }
    find_name("option", word, known);
  } else if (active.parse_order().empty() && &active == &app) {
    for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
    find_name("command", word, known);
  }
  throw InputError(fmt::format("unexpected '{}'; put a command first, and join a list with commas",
                               leftovers[0]));
}

// Returns only in the process that is to do the work.
void supervise(const Backends& backends, const Words& chosen, const Words& settings,
               std::optional<double> time_limit, const SweepOptions& sweep) {
  if (time_limit && !(*time_limit > 0)) {
    throw InputError(fmt::format("--time-limit takes a time above 0, not '{}'", *time_limit));
  }
  const bool runs_users_code = !files_of_settings(backends, settings).inputs.empty();
  if (!runs_users_code && !selects_one_that_can_hang(backends, chosen)) return;
  if (const std::optional<Mishap> mishap = fork_worker(time_limit)) end_after(*mishap, sweep);
}

int dispatch(int argc, char** argv, const Backends& backends) {
  CLI::App app("Measures AES on message sizes and workloads, on verified output.", "aesbench");
  app.ignore_case()->allow_extras()->require_subcommand(0, 1);
  app.option_defaults()->ignore_case()->always_capture_default();
  app.set_version_flag("--version", "aesbench " AESBENCH_VERSION);
  SweepOptions sweep;
  ListOptions list;
  VerifyOptions verify;
  EncOptions enc;
  DumpOptions dump;
  add_sweep_options(app, sweep);
  CLI::App* profiling = add_profile_command(app, sweep);
  CLI::App* sizing = add_capacity_command(app, sweep);
  CLI::App* listing = add_command(app, list);
  CLI::App* verifying = add_command(app, verify);
  CLI::App* encrypting = add_command(app, enc);
  CLI::App* dumping = add_command(app, dump);
  std::optional<double> time_limit;
  for (CLI::App* command : {&app, profiling, sizing, listing, verifying, encrypting, dumping}) {
    add_time_limit(*command, time_limit);
  }
  for (const auto& [name, summary] : analysis_commands) {
    if (argc > 1 && lower(argv[1]) == name) {
      Words arguments(argv + 1, argv + argc);
      arguments[0] = name;
      exec_analysis(arguments);
    }
    app.add_subcommand(name, summary);
  }
  app.footer(examples);  // only now, or each command would inherit it

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& success) {
    return app.exit(success);
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
  refuse_leftovers(app);
  if (!app.get_subcommands().empty() && !app.parse_order().empty()) {
    throw InputError(fmt::format("put the command '{}' before its options",
                                 app.get_subcommands()[0]->get_name()));
  }
  const auto prepare = [&](const Words& to_run, const Words& settings, const FilesInUse& files) {
    refuse_overwriting(files);
    supervise(backends, to_run, settings, time_limit, sweep);
    install_interrupt_handlers();
    // A named output may be /dev/stdout, which must then stay what it is.
    if (enc.out == "-" && dump.output == "-") reserve_stdout();
  };
  if (listing->parsed()) {
    prepare({}, list.settings, {});
    return list_command(backends, list);
  }
  if (verifying->parsed()) {
    prepare(verify.backends, verify.settings, files_of(backends, verify));
    return verify_command(backends, verify);
  }
  if (encrypting->parsed()) {
    prepare({enc.backend}, enc.settings, files_of(backends, enc));
    return enc_command(backends, enc);
  }
  if (dumping->parsed()) {
    prepare({}, dump.settings, files_of(backends, dump));
    return dump_command(backends, dump);
  }
  sweep.time_limit = time_limit;
  prepare(sweep.plan.backends.empty() ? Words{"all"} : sweep.plan.backends, sweep.plan.settings,
          files_of(backends, sweep));
  if (profiling->parsed() || argc == 1) return profile_command(backends, sweep);
  if (sizing->parsed()) return capacity_command(backends, sweep);
  return sweep_command(backends, sweep);
}

int status_of_command(int argc, char** argv, const Backends& backends) {
  try {
    return dispatch(argc, argv, backends);
  } catch (const InputError& error) {
    warn(error.what());
    return status_bad_input;
  } catch (...) {
    const Verdict verdict = verdict_on_exception();
    warn(verdict.note);
    return verdict.status == Status::failed ? status_failed : status_unavailable;
  }
}

}  // namespace

int run_command_line(int argc, char** argv, const Backends& backends) {
  const int status = status_of_command(argc, argv, backends);
  finish_work();
  return status;
}

}  // namespace aesbench
