#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <thread>

#include "results/writer.hpp"
#include "system/host.hpp"

namespace aesbench {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// The keys that Google Benchmark's tools expect, then our columns.
Json benchmark_entry(const ResultRow& row, std::size_t index) {
  const auto nanoseconds = [&](const char* column) {
    const auto seconds = row.number(column);
    return seconds ? Json(*seconds * 1e9) : Json();
  };
  Json entry = {{"name", identity(row)},          {"family_index", index},
                {"per_family_instance_index", 0}, {"run_name", identity(row)},
                {"run_type", "iteration"},        {"repetitions", 1},
                {"repetition_index", 0}};
  if (row["status"] == "ok") {
    entry["real_time"] = nanoseconds("seconds");
    entry["cpu_time"] = nanoseconds(row["cpu_seconds"].empty() ? "seconds" : "cpu_seconds");
    entry["time_unit"] = "ns";
  } else {
    // Google's compare.py wants times from every entry but an aggregate in another unit. A time of
    // zero would show there as a great gain.
    entry["run_type"] = "aggregate";
    entry["aggregate_name"] = row["status"];
    entry["time_unit"] = nullptr;
    entry["error_occurred"] = true;
    entry["error_message"] = row["note"];
  }
  for (const Column& column : columns()) {
    const std::string& cell = row[column.name];
    Json& value = entry[std::string(column.name)];
    if (column.type == Column::Type::text) {
      value = cell;
    } else if (row.number(column.name)) {
      value = Json::parse(cell);
    }
  }
  return entry;
}

ResultRow row_from(const Json& entry) {
  return stored_row([&](std::string_view name) -> std::optional<std::string> {
    const auto value = entry.find(std::string(name));
    if (value == entry.end()) return std::nullopt;
    if (value->is_null()) return "";
    return value->is_string() ? value->get<std::string>() : dump(*value);
  });
}

class JsonWriter final : public Writer {
 public:
  explicit JsonWriter(std::size_t rows_before) : count_(rows_before) {}

 private:
  std::string opening() const override {
    const Json context = {{"date", utc_now()},
                          {"executable", "aesbench"},
                          {"num_cpus", std::thread::hardware_concurrency()},
                          {"library_build_type", AESBENCH_BUILD},
                          {"format", result_format},
                          {"host", host_description()},
                          {"versions", harness_versions()}};
    return fmt::format("{{\n\"context\": {},\n\"benchmarks\": [", dump(context));
  }
  std::string add(const ResultRow& row, const Case*) override {
    const char* separator = count_ == 0 ? "\n" : ",\n";
    return separator + dump(benchmark_entry(row, count_++));
  }
  std::string closing() const override { return "\n]\n}\n"; }

  std::size_t count_;
};

}  // namespace

std::unique_ptr<Writer> json_writer(std::size_t rows_before) {
  return std::make_unique<JsonWriter>(rows_before);
}

std::string valid_utf8(std::string text) {
  const auto is_ascii = [](unsigned char letter) { return letter < 0x80; };
  if (std::all_of(text.begin(), text.end(), is_ascii)) return text;
  return Json::parse(dump(text)).get<std::string>();
}

void read_json(InputFile& file, const VisitRow& visit) {
  if (file.head().empty()) return;
  const auto refusal = [&](const std::string& why) {
    return InputError(fmt::format(
        "{}: not a result file as aesbench writes it: {}; name a new --output", file.name(), why));
  };
  // Each entry is dropped once it is read, so the document never stands in memory whole.
  constexpr int entry_depth = 2;
  std::size_t number = 0;
  const auto on_event = [&](int depth, Json::parse_event_t event, const Json& entry) {
    if (depth != entry_depth || event != Json::parse_event_t::object_end) return true;
    ++number;
    ResultRow row;
    try {
      row = row_from(entry);
    } catch (const InputError& error) {
      throw refusal(fmt::format("in benchmark {}, {}", number, error.what()));
    }
    visit(std::move(row));
    return false;
  };
  try {
    if (Json::parse(file.stream(), on_event).at("benchmarks") != Json::array()) {
      throw refusal("`benchmarks` is not a list of rows");
    }
  } catch (const Json::exception& error) {
    throw refusal(error.what());
  }
}

}  // namespace aesbench
