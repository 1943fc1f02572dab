#include <fmt/format.h>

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
Json benchmark_entry(const Row& row, std::size_t index) {
  const auto nanoseconds = [&](const char* column) {
    const auto seconds = row.number(column);
    return seconds ? Json(*seconds * 1e9) : Json();
  };
  Json entry = {{"name", row.identity()},         {"family_index", index},
                {"per_family_instance_index", 0}, {"run_name", row.identity()},
                {"run_type", "iteration"},        {"repetitions", 1},
                {"repetition_index", 0}};
  if (row["status"] == "ok") {
    entry["real_time"] = nanoseconds("seconds");
    entry["cpu_time"] = nanoseconds(row["cpu_seconds"].empty() ? "seconds" : "cpu_seconds");
    entry["time_unit"] = "ns";
  } else {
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

class JsonWriter final : public Writer {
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
  std::string add(const Row& row, const Case*) override {
    const char* separator = count_ == 0 ? "\n" : ",\n";
    return separator + dump(benchmark_entry(row, count_++));
  }
  std::string closing() const override { return "\n]\n}\n"; }

  std::size_t count_ = 0;
};

}  // namespace

std::unique_ptr<Writer> json_writer() { return std::make_unique<JsonWriter>(); }

std::vector<Row> read_json(const std::string& text, const std::string& name) {
  std::vector<Row> rows;
  if (text.empty()) return rows;
  try {
    const Json document = Json::parse(text);
    for (const Json& entry : document.at("benchmarks")) {
      Row& row = rows.emplace_back();
      for (const Column& column : columns()) {
        const Json& value = entry.at(std::string(column.name));
        row.cells.push_back(value.is_null()     ? ""
                            : value.is_string() ? value.get<std::string>()
                                                : dump(value));
      }
    }
  } catch (const Json::exception& error) {
    throw InputError(
        fmt::format("{}: not a result file as aesbench writes it: {}", name, error.what()));
  }
  return rows;
}

}  // namespace aesbench
