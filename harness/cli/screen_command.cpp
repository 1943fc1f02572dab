#include "cli/screen_command.hpp"

namespace aesbench {
namespace {

class ScreenWriter final : public Writer {
 public:
  ScreenWriter(const ScreenCommand& command, bool markdown)
      : command_(command), markdown_(markdown) {}

  std::string opening() const override { return ""; }
  std::string add(const ResultRow&, const Case*) override { return ""; }
  std::string closing() const override { return command_.screen(markdown_); }

 private:
  const ScreenCommand& command_;
  bool markdown_;
};

std::unique_ptr<Writer> screen_or_rows(Format format, const ScreenCommand& command) {
  if (format == Format::csv) return csv_writer();
  if (format == Format::json) return json_writer();
  return std::make_unique<ScreenWriter>(command, format == Format::markdown);
}

}  // namespace

int run_screen_command(const ScreenCommand& command, const SweepOptions& options) {
  const Format format = parse_format(options.format);
  std::optional<ResultFile> file;
  if (!options.output.empty()) {
    file.emplace(options.output, screen_or_rows(format_of_file(options.output), command),
                 ResultFile::Use::real);
  }
  const Progress progress(command.steps);
  Recorder recorder(screen_or_rows(format, command), format, file ? &*file : nullptr, progress);
  recorder.complete([&] { command.work(progress, recorder); });

  if (file && file->moved_earlier_file()) warn(file->state());
  for (const std::string& reason : command.reasons_for_absence) warn(reason);
  if (recorder.any_failed) return status_failed;
  return command.reasons_for_absence.empty() ? closing_status({}, false, recorder.any_ran)
                                             : status_unavailable;
}

}  // namespace aesbench
