// MediaPipe's hand models, run by OpenCV. A palm detector finds hands, and a second network follows
// each from frame to frame. The crops' proportions are those that the networks were trained on.
#include <cstdlib>
#include <deft/error.hpp>
#include <deft/services/capture.hpp>
#include <opencv2/dnn.hpp>
#include <opencv2/imgproc.hpp>

namespace deft {
namespace {

constexpr int palm_side = 192;
constexpr int landmark_side = 224;
constexpr float least_score = 0.5F;
/// A search costs more than all else in a frame. These are for a first hand, and for a second.
constexpr std::array frames_between_searches{2, 6};
/// Where the full palm detector lies in the package's file of packed assets.
constexpr std::size_t palm_start = 11;
constexpr std::size_t palm_end = 2'341'291;

/// A turned square of the image.
struct Crop {
  Pixel center;
  float side = 0;
  Eigen::Rotation2Df turn{0};

  /// From a position in a network's input of that size, whose corner is at zero.
  [[nodiscard]] Pixel to_image(const Pixel& inner, int size) const {
    return center + turn * (side * (inner / size - Pixel(0.5F, 0.5F)));
  }

  [[nodiscard]] cv::Mat cut(const cv::Mat& image, int size, int border) const {
    const Eigen::Matrix2f axes = turn.toRotationMatrix() * (side / static_cast<float>(size));
    const Pixel corner = to_image(Pixel::Zero(), size);
    cv::Mat square;
    cv::warpAffine(
        image, square,
        cv::Matx23f(axes(0, 0), axes(0, 1), corner.x(), axes(1, 0), axes(1, 1), corner.y()),
        {size, size}, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, border);
    return cv::dnn::blobFromImage(square, 1.0 / 255);
  }
};

/// The turn of a crop in which `direction` points up.
Eigen::Rotation2Df upright(const Pixel& direction) {
  return Eigen::Rotation2Df(std::atan2(direction.x(), -direction.y()));
}

Crop crop_around(const HandPixels& hand) {
  const Pixel knuckles = (hand[5] + 2 * hand[9] + hand[13]) / 4;
  const Eigen::Rotation2Df turn = upright(knuckles - hand[0]);
  Eigen::AlignedBox2f box;
  for (const int point : {0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18})
    box.extend(turn.inverse() * hand[point]);
  return {turn * (box.center() - Pixel(0, 0.1F * box.sizes().y())), 2 * box.sizes().maxCoeff(),
          turn};
}

bool same_hand(const Crop& one, const Crop& other) {
  return (one.center - other.center).norm() < 0.25F * std::max(one.side, other.side);
}

/// The centre of one of the detector's anchors: two in each of 24 x 24 cells, then six in 12 x 12.
Pixel anchor(int index) {
  constexpr int fine = 2 * 24 * 24;
  const int cells = index < fine ? 24 : 12;
  const int cell = index < fine ? index / 2 : (index - fine) / 6;
  return (Pixel(cell % cells, cell / cells).array() + 0.5F) * palm_side / cells;
}

/// OpenVINO runs these networks several times as fast as OpenCV's own layers.
cv::dnn::Net on_openvino(cv::dnn::Net network) {
  network.setPreferableBackend(cv::dnn::DNN_BACKEND_INFERENCE_ENGINE);
  return network;
}

/// Where it can, OpenVINO computes in bfloat16, which moves keypoints by a millimetre. OpenCV
/// passes no option to it, so while this lives, its kernel library is told of no such instructions.
/// That reads the variable once, as the first network runs; LibTorch's own copy must not see it.
class WithoutBfloat16 {
 public:
  WithoutBfloat16() : was_unset_(std::getenv(variable) == nullptr) {
    if (was_unset_) setenv(variable, "AVX512_CORE", 0);
  }
  WithoutBfloat16(const WithoutBfloat16&) = delete;
  WithoutBfloat16& operator=(const WithoutBfloat16&) = delete;
  ~WithoutBfloat16() {
    if (was_unset_) unsetenv(variable);
  }

 private:
  static constexpr const char* variable = "ONEDNN_MAX_CPU_ISA";

  bool was_unset_;
};

/// OpenCV hands a dense layer to OpenVINO without its bias, so the last layers are applied here.
class DenseLayer {
 public:
  DenseLayer() = default;
  DenseLayer(const cv::dnn::Net& network, const std::string& name_start) {
    for (const std::string& name : network.getLayerNames()) {
      const cv::Ptr<cv::dnn::Layer> layer = network.getLayer(name);
      if (layer->type != "Gemm" || !name.starts_with(name_start) || !weights_.empty()) continue;
      weights_ = layer->blobs[0];
      bias_ = layer->blobs[1].reshape(1, {weights_.rows, 1});
    }
  }

  cv::Mat operator()(const cv::Mat& features) const { return weights_ * features + bias_; }
  /// The first output, through the logistic function.
  [[nodiscard]] float chance(const cv::Mat& features) const {
    return 1 / (1 + std::exp(-(*this)(features).at<float>(0)));
  }

 private:
  cv::Mat weights_, bias_;
};

class MediaPipe : public HandEstimator {
 public:
  explicit MediaPipe(const Context& context) {
    const Path folder = context.catalog.data_directory(kind, "mediapipe");
    const Path landmarks = folder / "hand_landmark_full.tflite";
    if (!std::filesystem::exists(landmarks))
      throw InputError(folder.string() +
                       ": MediaPipe's hand models are missing; `./run models` fetches them");
    const Path packed = folder / "hands_solution_packed_assets.data";
    const std::string assets = read_file(packed);
    if (assets.size() < palm_end)
      throw InputError(packed.string() + ": it is cut short; delete its folder and fetch it again");
    cv::setNumThreads(1);  // Its idle threads spin, and would take a core from the tracker.
    const WithoutBfloat16 precision;
    palms_ = on_openvino(cv::dnn::readNetFromTFLite(&assets[palm_start], palm_end - palm_start,
                                                    cv::dnn::ENGINE_CLASSIC));
    landmarks_ =
        on_openvino(cv::dnn::readNetFromTFLite(landmarks.string(), cv::dnn::ENGINE_CLASSIC));
    pixels_ = {landmarks_, "Identity"};
    points_ = {landmarks_, "Identity_3"};
    presence_ = {landmarks_, "model_1/model/conv_handflag"};
    rightness_ = {landmarks_, "model_1/model/conv_handedness"};
    find_palms(cv::Mat::zeros(palm_side, palm_side, CV_8UC3));
  }

  std::vector<HandSighting> find(const VideoFrame& frame) override {
    const cv::Mat image(frame.image.height, frame.image.width, CV_8UC3,
                        const_cast<std::uint8_t*>(frame.image.rgb.data()));
    std::vector<HandSighting> hands;
    const std::vector<Crop> earlier = std::exchange(followed_, {});
    for (const Crop& crop : earlier) look(image, crop, hands);
    ++since_search_;
    const bool just_lost = hands.empty() && !earlier.empty();
    if (just_lost || (hands.size() < 2 && since_search_ >= frames_between_searches[hands.size()])) {
      since_search_ = 0;
      for (const Crop& crop : find_palms(image)) {
        if (hands.size() < 2 && !is_followed(crop)) look(image, crop, hands);
      }
    }
    return hands;
  }

 private:
  [[nodiscard]] bool is_followed(const Crop& crop) const {
    return std::ranges::any_of(followed_,
                               [&](const Crop& other) { return same_hand(crop, other); });
  }

  /// The likeliest first.
  std::vector<Crop> find_palms(const cv::Mat& image) {
    const Crop whole{Pixel(image.cols, image.rows) / 2,
                     static_cast<float>(std::max(image.cols, image.rows))};
    std::vector<cv::Mat> outputs;
    palms_.setInput(whole.cut(image, palm_side, cv::BORDER_CONSTANT));
    palms_.forward(outputs, std::vector<std::string>{"Identity", "Identity_1"});
    const std::span logits(outputs[1].ptr<float>(), outputs[1].total());
    std::vector<int> likely;
    for (int index = 0; index < std::ssize(logits); ++index) {
      if (logits[index] > 0) likely.push_back(index);
    }
    std::ranges::sort(likely, std::greater(), [&](int index) { return logits[index]; });

    std::vector<Crop> crops;
    for (const int index : likely) {
      // The box's centre and size, then the wrist, the index knuckle, the middle one and four more.
      const Eigen::Map<const Eigen::Matrix<float, 2, 9>> found(outputs[0].ptr<float>() +
                                                               18L * index);
      const Eigen::Rotation2Df turn = upright(found.col(4) - found.col(2));
      const Pixel center = anchor(index) + found.col(0) + turn * Pixel(0, -0.5F * found(1, 1));
      const Crop crop{whole.to_image(center, palm_side),
                      2.6F * found.col(1).maxCoeff() * whole.side / palm_side, turn};
      if (std::ranges::none_of(crops, [&](const Crop& other) { return same_hand(crop, other); }))
        crops.push_back(crop);
    }
    return crops;
  }

  /// Adds the hand in the crop, if there is one that is new.
  void look(const cv::Mat& image, const Crop& crop, std::vector<HandSighting>& hands) {
    landmarks_.setInput(crop.cut(image, landmark_side, cv::BORDER_REPLICATE));
    cv::Mat features = landmarks_.forward("model_1/model/global_average_pooling2d/Mean");
    features = features.reshape(1, {static_cast<int>(features.total()), 1});
    const float presence = presence_.chance(features);
    if (presence < least_score) return;
    const cv::Mat in_crop = pixels_(features);
    const cv::Mat in_metres = points_(features);
    HandPixels pixels;
    HandPoints points;
    for (int point = 0; point < hand_point_count; ++point) {
      pixels[point] = crop.to_image(Pixel(in_crop.ptr<float>() + 3L * point), landmark_side);
      points[point] =
          rotation(Vec3::UnitZ(), crop.turn.angle()) * Vec3(in_metres.ptr<float>() + 3L * point);
    }
    const Crop next = crop_around(pixels);
    if (is_followed(next)) return;
    followed_.push_back(next);
    hands.push_back({pixels, points, presence, rightness_.chance(features)});
  }

  cv::dnn::Net palms_, landmarks_;
  DenseLayer pixels_, points_, presence_, rightness_;
  std::vector<Crop> followed_;
  int since_search_ = frames_between_searches.back();
};

}  // namespace
}  // namespace deft

DEFT_HAND_ESTIMATOR(mediapipe, deft::MediaPipe);
