#include "reconstruction.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deft/threads.hpp>

#include "demo_builder.hpp"
#include "hand_choice.hpp"
#include "inputs.hpp"
#include "object_track.hpp"
#include "overlay.hpp"
#include "table.hpp"
#include "watch.hpp"

namespace deft::capture {
namespace {

// How much of the rests on either side a handling's demo takes in, s.
constexpr double approach = 1;
constexpr double withdrawal = 0.3;

/// A part of the footage that is to be a demo.
struct Part {
  Span span;
  std::vector<Span> motions{};
  Capture capture{};
  Motion motion{};
  std::string failure{};
};

/// What lies between the rests, if the object is seen there or has moved.
std::vector<Span> motions_between(const std::vector<Still>& rests, const Footage& footage) {
  std::vector<Span> motions;
  int first = 0;
  const auto add = [&](int last) {
    const bool at_an_end = first == 0 || last == footage.size() - 1;
    if (last > first && (!at_an_end || Span{first, last}.seconds(footage) > withdrawal))
      motions.push_back({first, last});
  };
  for (const Still& rest : rests) {
    add(rest.span.first);
    first = rest.span.last;
  }
  add(footage.size() - 1);
  return motions;
}

std::vector<Part> handlings_of(const std::vector<Span>& motions, const Footage& footage) {
  std::vector<Part> parts;
  for (std::size_t index = 0; index < motions.size(); ++index) {
    const Span motion = motions[index];
    const int earliest = index > 0 ? motions[index - 1].last : 0;
    const int latest = index + 1 < motions.size() ? motions[index + 1].first : footage.size() - 1;
    parts.push_back({{std::max(earliest, footage.after(motion.first, -approach)),
                      std::min(latest, footage.after(motion.last, withdrawal))},
                     {motion}});
  }
  return parts;
}

/// Leaves out what is before the hand comes into view and after it goes, while the object rests.
void trim_to_hand(Part& part) {
  constexpr int kept = 8;  // Frames of rest, for a hand that is hidden as it takes the object.
  std::vector<Capture::Frame>& frames = part.capture.frames;
  for (; part.span.last > part.motions.back().last + kept && !frames.back().hand; --part.span.last)
    frames.pop_back();
  for (; part.span.first < part.motions.front().first - kept && !frames.front().hand;
       ++part.span.first)
    frames.erase(frames.begin());
}

class Reconstruction {
 public:
  Reconstruction(const Request& request, const Watcher& watcher, std::string side)
      : request_(request),
        side_(std::move(side)),
        builder_(request, Json::object()),
        footage_(watcher.watch(builder_.model(), builder_.metres_per_mesh_unit())) {}

  Json run() {
    const Path& out = request_.settings.out;
    const Object* object = builder_.object();
    std::vector<Span> motions;
    if (object != nullptr) {
      const std::vector<Still> stills = find_stills(footage_, *object);
      fill_hidden_stills(stills, footage_);
      make_folder(out);
      write_object_track(out / "object_track.csv", footage_, builder_.model()->center);
      table_ = find_table(footage_, *object, stills, request_.up, builder_.starts_in_hand());
      if (table_) settle_on(*table_, *object, footage_);
      motions = motions_between(table_ ? table_->rests : std::vector<Still>(), footage_);
    }
    if (request_.settings.split) {
      parts_ = handlings_of(motions, footage_);
    } else {
      parts_.push_back({{0, footage_.size() - 1}, motions});
    }
    request_.settings.progress.update("refining", 0);
    parallel_for(static_cast<int>(parts_.size()), [&](int index) { refine(parts_[index]); });
    if (object == nullptr && !parts_[0].failure.empty()) throw InputError(parts_[0].failure);
    make_folder(out);
    write_estimates();
    return request_.settings.split ? write_handlings() : write_whole();
  }

  [[nodiscard]] int frame_count() const { return footage_.size(); }

 private:
  void refine(Part& part) const {
    try {
      if (builder_.object() != nullptr) require_tracked(part);
      const bool any_hand = std::ranges::any_of(
          footage_.frames, [](const Footage::Frame& frame) { return !frame.hands.empty(); });
      part.capture =
          part.motions.empty() || !any_hand
              ? with_only_hand(footage_, part.span, side_)
              : with_handling_hand(footage_, part.span, part.motions, *builder_.object(), side_);
      if (request_.settings.split) trim_to_hand(part);
      if (table_) part.capture.up = table_->up;
      part.motion = builder_.refine(part.capture);
    } catch (const InputError& error) {
      part.failure = error.what();
    }
  }

  /// An object that is hardly seen to move has not been handled, but lost.
  void require_tracked(const Part& part) const {
    constexpr double least_motion = 0.3;  // s
    double tracked = 0;
    std::vector<int> lost;
    for (const Span motion : part.motions) {
      for (int index = motion.first + 1; index < motion.last; ++index) {
        if (footage_.frames[index].object) {
          tracked += Span{index - 1, index}.seconds(footage_);
        } else {
          lost.push_back(index);
        }
      }
    }
    if (tracked >= least_motion || lost.empty()) return;
    throw InputError(fmt::format(
        "the object's track is lost from {:.1f} to {:.1f} s{}",
        footage_.frames[lost.front()].seconds, footage_.frames[lost.back()].seconds,
        footage_.frames[lost.front()].seconds < request_.from + least_motion
            ? "; do the --first-pose, the --camera and the mesh's size fit the first frame?"
            : ""));
  }

  /// What helps to see why a demo is as it is, or why there is none.
  void write_estimates() const {
    Keypoints keypoints;
    std::vector<const Motion::Frame*> fitted(footage_.frames.size());
    for (const Part& part : parts_) {
      for (int index = part.span.first; const Motion::Frame& frame : part.motion.frames) {
        fitted[index] = &frame;
        ++index;
      }
      if (!part.capture.frames.empty()) keypoints.left = part.capture.left;
    }
    keypoints.frames.resize(footage_.frames.back().number + 1);
    for (const Part& part : parts_) {
      for (int index = part.span.first; const Capture::Frame& frame : part.capture.frames) {
        if (frame.hand && part.capture.left == keypoints.left)
          keypoints.frames[footage_.frames[index].number] = frame.hand;
        ++index;
      }
    }
    const Path& out = request_.settings.out;
    write_file(out / "keypoints.json", json_of(keypoints).dump());
    write_overlay(request_, footage_, fitted, builder_.object(), out / "overlay.mp4");
  }

  [[nodiscard]] Json write(const Part& part, const Path& folder) const {
    if (!part.failure.empty()) throw InputError(part.failure);
    Grounding grounding{request_.up};
    if (table_) grounding = {table_->up, table_->level};
    if (builder_.object() != nullptr) {
      const auto kept = std::ranges::find_if(part.motion.frames, [](const Motion::Frame& frame) {
        return frame.basis != Motion::Basis::lost;
      });
      constexpr float off_the_table = 0.02F;  // m
      grounding.starts_in_hand =
          table_ ? table_->height(*builder_.object(), kept->object) > off_the_table ||
                       (part.span.first == 0 && builder_.starts_in_hand() == true)
                 : builder_.starts_in_hand() != false;
      if (!grounding.up && grounding.starts_in_hand)
        request_.settings.progress.note(
            "the object never rests, so the camera is taken to be level; else give --set "
            "up=[X,Y,Z]");
    }
    Json report = builder_.write(part.capture, part.motion, grounding, folder);
    report["starts_in_hand"] = grounding.starts_in_hand;
    return report;
  }

  [[nodiscard]] Json write_whole() const {
    try {
      return write(parts_[0], request_.settings.out);
    } catch (const InputError& error) {
      throw InputError(fmt::format(
          "{}. {} shows what was tracked; {}--set from=S --set to=S takes a part", error.what(),
          (request_.settings.out / "overlay.mp4").string(),
          parts_[0].motions.size() > 1 ? "--split writes a demo for each handling, and " : ""));
    }
  }

  [[nodiscard]] Json write_handlings() const {
    const auto seconds = [&](int frame) {
      return std::round(100 * footage_.frames[frame].seconds) / 100;
    };
    Json demos = Json::array();
    Json left_out = Json::array();
    std::vector<std::string> failures;
    int done = 0;
    const auto leave_out_until = [&](int frame, const std::string& cause) {
      if (frame > done)
        left_out.push_back({{"from_s", seconds(done)}, {"to_s", seconds(frame)}, {"cause", cause}});
      done = std::max(done, frame);
    };
    for (const Part& part : parts_) {
      const Path folder = request_.settings.out / fmt::format("handling-{:03}", demos.size() + 1);
      try {
        Json report = {{"from_s", seconds(part.span.first)}, {"to_s", seconds(part.span.last)}};
        report.update(write(part, folder));
        demos.push_back(report);
        leave_out_until(part.span.first, "the object rests");
        done = part.span.last;
      } catch (const InputError& error) {
        std::filesystem::remove_all(folder);
        leave_out_until(part.motions[0].first, "the object rests");
        leave_out_until(part.motions[0].last, failures.emplace_back(error.what()));
      }
    }
    leave_out_until(footage_.size() - 1, "the object rests");
    if (demos.empty())
      throw InputError(parts_.empty()
                           ? "the object never moves"
                           : fmt::format("no handling gave a demo: {}", fmt::join(failures, "; ")));
    return {{"out", request_.settings.out.string()},
            {"frames", footage_.size()},
            {"demos", demos},
            {"left_out", left_out}};
  }

  const Request& request_;
  std::string side_;
  DemoBuilder builder_;
  Footage footage_;
  std::optional<Table> table_;
  std::vector<Part> parts_;
};

}  // namespace

Json reconstruct(const Request& request) {
  const Watcher watcher(request);
  const std::string side = request.options.choice("hand", {"auto", "right", "left"});
  request.options.reject_unknown();
  return about(request.settings.sources.input, [&] {
    const Stopwatch clock;
    Reconstruction reconstruction(request, watcher, side);
    Json report = reconstruction.run();
    report["seconds"] = clock.seconds();
    report["frames_per_s"] = reconstruction.frame_count() / clock.seconds();
    return report;
  });
}

}  // namespace deft::capture
