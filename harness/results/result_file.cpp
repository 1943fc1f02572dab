#include "results/result_file.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <filesystem>
#include <utility>

#include "api/text.hpp"

namespace aesbench {

namespace fs = std::filesystem;

constexpr std::uint64_t max_resumed_bytes = 1 << 30;

Format parse_format(const std::string& name) {
  return static_cast<Format>(find_name("format", name, {"table", "csv", "json", "markdown"}));
}

Format format_of_file(const std::string& name) {
  const std::string extension = lower(fs::path(name).extension().string());
  if (extension == ".csv") return Format::csv;
  if (extension == ".json") return Format::json;
  if (extension == ".md" || extension == ".markdown") return Format::markdown;
  if (extension == ".txt") return Format::table;
  throw InputError(
      fmt::format("cannot tell the format of '{}'; end it in .csv, .json, .md or .txt", name));
}

std::unique_ptr<Writer> make_writer(Format format, const Plan& plan, Unit unit) {
  if (format == Format::csv) return csv_writer();
  if (format == Format::json) return json_writer();
  return table_writer(plan, unit, format == Format::markdown);
}

void read_earlier_rows(const std::string& name, const VisitRow& visit) {
  const Format format = format_of_file(name);
  if (format != Format::csv && format != Format::json) {
    throw InputError(fmt::format("cannot resume from '{}'; use a .csv or .json file", name));
  }
  if (!fs::exists(name)) return;
  InputFile file(name);
  file.check_size(max_resumed_bytes);
  format == Format::csv ? read_csv(file, visit) : read_json(file, visit);
}

ResultFile::ResultFile(std::string name, std::unique_ptr<Writer> writer, Use use)
    : name_(std::move(name)), writer_(std::move(writer)) {
  if (std::error_code ignored; fs::is_other(name_, ignored)) {
    throw InputError(
        fmt::format("'{}' is not a plain file; use --format to write a stream", name_));
  }
  if (use == Use::real) lock_.emplace(name_);
  draft_.emplace(name_);
  write_to_draft(writer_->opening());
}

void ResultFile::write_to_draft(const std::string& text) {
  draft_->write(text);
  rows_end_ += text.size();
}

void ResultFile::take_over(const std::function<bool(const ResultRow&)>& keep) {
  keeps_all_ = true;
  read_earlier_rows(name_, [&](const ResultRow& row) {
    if (keep(row)) {
      write_to_draft(writer_->add(row, nullptr));
    } else if (row["status"] == "ok") {
      keeps_all_ = false;
    }
  });
}

void ResultFile::add(const ResultRow& row, const Case* what) {
  const std::string text = writer_->add(row, what);
  draft_ ? replace_earlier_file(text) : append(text);
  rows_end_ += text.size();
  closing_ = writer_->closing();
}

void ResultFile::replace_earlier_file(const std::string& text) {
  draft_->write(text + writer_->closing());
  const fs::path& path = draft_->destination();
  if (!keeps_all_ && fs::exists(path) && !fs::is_empty(path)) {
    // An older copy may hold rows that no other file has, so it is never overwritten.
    std::string copy = path.string() + ".previous";
    for (int i = 2; fs::exists(copy); ++i) copy = fmt::format("{}.previous{}", path.string(), i);
    if (rename(path.c_str(), copy.c_str()) != 0) throw_file_error("replace", name_);
    earlier_copy_ = copy;
  }
  draft_->commit();
  draft_.reset();
  file_.emplace(name_);
}

void ResultFile::append(const std::string& text) {
  try {
    file_->replace_from(rows_end_, text + writer_->closing());
  } catch (const InputError&) {
    file_->replace_from(rows_end_, closing_);  // fits, since it stood there before
    throw;
  }
}

void ResultFile::finish() {
  // An empty shard still leaves a file, so that a script can count on it.
  if (draft_ && !fs::exists(name_)) replace_earlier_file("");
  if (!file_) return;
  append("");  // a profile's last words depend on its having ended
  file_->sync();
}

std::string ResultFile::state() const {
  const std::string copy =
      earlier_copy_.empty() ? "" : fmt::format("; the earlier file is now '{}'", earlier_copy_);
  return fmt::format("'{}' {}{}", name_, draft_ ? "was not written" : "holds the finished rows",
                     copy);
}

}  // namespace aesbench
