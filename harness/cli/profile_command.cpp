#include "cli/commands.hpp"
#include "cli/mishap.hpp"
#include "cli/recorder.hpp"
#include "profile/run.hpp"
#include "profile/screen.hpp"

namespace aesbench {
namespace {

// The screen comes whole, at the end, or with what there is if the run is interrupted.
class ScreenWriter final : public Writer {
 public:
  ScreenWriter(const profile::Findings& findings, bool markdown)
      : findings_(findings), markdown_(markdown) {}

  std::string opening() const override { return ""; }
  std::string add(const ResultRow&, const Case*) override { return ""; }
  std::string closing() const override {
    return findings_.lines.empty() ? "" : profile::screen_of(findings_, markdown_);
  }

 private:
  const profile::Findings& findings_;
  bool markdown_;
};

std::unique_ptr<Writer> profile_writer(Format format, const profile::Findings& findings) {
  if (format == Format::csv) return csv_writer();
  if (format == Format::json) return json_writer();
  return std::make_unique<ScreenWriter>(findings, format == Format::markdown);
}

}  // namespace

int profile_command(const Backends& backends, const SweepOptions& options) {
  const Format format = parse_format(options.format);
  profile::Findings findings{profile::this_machine()};
  const profile::Profile planned(backends, {options.plan.backends, options.plan.settings});
  std::optional<ResultFile> file;
  if (!options.output.empty()) {
    file.emplace(options.output, profile_writer(format_of_file(options.output), findings),
                 ResultFile::Use::real);
  }
  const Progress progress(profile::count_steps(findings.machine));
  Recorder recorder(profile_writer(format, findings), format, file ? &*file : nullptr, progress);
  const profile::Listener listener{
      [&](std::size_t done, const Case& what) { progress.show(done, what.description()); },
      post_row_of, [&](const ResultRow& row, const Case& what) { recorder.record(what, row); }};
  recorder.complete([&] { planned.run(Clock(), listener, findings); });

  if (file && file->moved_earlier_file()) warn(file->state());
  for (const std::string& reason : planned.reasons_for_absence()) warn(reason);
  if (recorder.any_failed) return status_failed;
  return planned.reasons_for_absence().empty() ? closing_status({}, false, recorder.any_ran)
                                               : status_unavailable;
}

}  // namespace aesbench
