// Videos of known motion, and demos with known faults.
#pragma once

#include <deft/random.hpp>
#include <film_set.hpp>

#include "support.hpp"

namespace deft::test {

/// The frames that are not missing.
std::vector<DemoFrame> frames_of(const Path& demo);

/// A demo.json on a stage.
struct Filming : bench::FilmSet {
  Filming(const Path& demo, float heading);

  void write(const Path& folder) const { film(catalog(), folder); }
  /// Adds the folder depth, of 16-bit images.
  void write_depth(const Path& folder) const;
  /// The arguments with which `deft` makes `folder`/demo of those files.
  [[nodiscard]] std::vector<std::string> arguments(const Path& folder) const;
  /// The share of frames in which that demo has the object within 1 cm and 10 degrees.
  [[nodiscard]] float share_tracked(const Path& folder) const;
  /// The mean distance of its keypoints from the true ones, m.
  [[nodiscard]] float hand_error(const Path& folder) const;

  Path source;
  Json keys;

 private:
  Filming(const Path& demo, const RawDemo& raw, float heading);
};

/// Runs ffmpeg, which must succeed.
void ffmpeg(std::vector<std::string> arguments);

/// The scripted turn of a cube, by a hand that is smaller than the one that deft assumes.
Filming film_cube(const Path& folder);

void set_argument(std::vector<std::string>& arguments, const std::string& option,
                  const std::string& value);

/// Skips the test if MediaPipe's models have not been fetched.
void require_hand_models();

/// The poses of a file like object_track.csv, by frame; the confidence is that column's, if any.
std::map<int, ObjectSighting> read_track(const Path& file,
                                         const std::string& confidence = "confidence");

/// Adds 5 mm of noise and 3 degrees on the object, outliers of 5 to 15 cm, and dropped frames.
Json corrupted(Json demo, Random& random);

}  // namespace deft::test
