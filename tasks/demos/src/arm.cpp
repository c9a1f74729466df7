#include <deft/services/arm.hpp>
#include <ranges>

namespace deft {
namespace {

constexpr float limit_room = 0.08F;  // rad
constexpr float lever = 0.5F;  // m per rad: the paper's 0.25 for rotation over 0.5 for position.
constexpr float reach_damping = 4e-4F;  // It slows directions in which a radian gives under 2 cm.
constexpr float longest_step = 0.4F;    // rad
constexpr float posture_pull = 0.08F;   // The share of the way to the posture, in each iteration.
constexpr float close_enough = 1e-4F;   // m
constexpr float comfortable_room = 0.45F;  // From a joint's limit, rad; augmentation needs it.
/// Joint motion per metre of the wrist's, rad, that is ordinary; and that marks a singularity.
constexpr float ordinary_gain = 15;
constexpr float singular_gain = 50;

}  // namespace

DampedLeastSquares::DampedLeastSquares(Jacobian jacobian, float damping)
    : jacobian_(std::move(jacobian)) {
  Eigen::Matrix<float, 6, 6> gram = jacobian_.lazyProduct(jacobian_.transpose());
  gram.diagonal().array() += damping;
  gram_.compute(gram);
}

Eigen::VectorXf DampedLeastSquares::solve(const Twist& twist,
                                          const Eigen::VectorXf& preferred) const {
  return preferred + jacobian_.transpose() * gram_.solve(twist - jacobian_ * preferred);
}

Eigen::Matrix<float, Eigen::Dynamic, 6> DampedLeastSquares::pseudoinverse() const {
  return gram_.solve(jacobian_).transpose();
}

double carried_inertia(const Robot& robot, std::span<const Pose> poses, int joint) {
  double total = 0;
  for (int link = 0; link < std::ssize(robot.links); ++link) {
    const Inertia body = robot.links[link].inertia.moved(poses[link]);
    const Eigen::Vector<float, 6> motion = jacobian(robot, poses, link, body.center).col(joint);
    total += body.mass * motion.head<3>().squaredNorm() +
             motion.tail<3>().dot(body.tensor * motion.tail<3>());
  }
  return total;
}

Arm::Arm(const Robot& robot) : wrist_(robot.hands.front().wrist) {
  for (int link = robot.hands.front().palm; link >= 0; link = robot.links[link].parent)
    chain_.links.insert(chain_.links.begin(), robot.links[link]);
  for (const auto [index, link] : std::views::enumerate(chain_.links)) {
    link.parent = index - 1;
    if (link.joint >= 0) chain_.joints.push_back(robot.joints[link.joint]);
  }
  rest_ = lower_ = upper_ = Joints(chain_.joints.size());
  for (int joint = 0; joint < size(); ++joint) {
    lower_[joint] = robot.actuators[joint].lower + limit_room;
    upper_[joint] = robot.actuators[joint].upper - limit_room;
    rest_[joint] = robot.joints[joint].rest;
  }
}

Pose Arm::wrist(const Joints& joints) const { return link_poses(chain_, joints).back() * wrist_; }

Jacobian Arm::wrist_jacobian(const std::vector<Pose>& poses) const {
  Jacobian columns =
      jacobian(chain_, poses, static_cast<int>(poses.size()) - 1, poses.back() * wrist_.position);
  columns.bottomRows<3>() *= lever;
  return columns;
}

Arm::Miss Arm::reach(Joints& joints, const Pose& goal, const Joints& posture, int iterations,
                     bool hold_base) const {
  for (int iteration = 0;; ++iteration) {
    const std::vector<Pose> poses = link_poses(chain_, joints);
    const Pose at = poses.back() * wrist_;
    DampedLeastSquares::Twist error;
    error << goal.position - at.position,
        lever * rotation_vector(goal.orientation * at.orientation.conjugate());
    if (iteration == iterations || (iteration > 0 && error.norm() < close_enough))
      return {error.head<3>().norm(), error.tail<3>().norm() / lever};

    Jacobian columns = wrist_jacobian(poses);
    Joints drift = (2 * iteration < iterations ? posture_pull : 0) * (posture - joints);
    const auto lock = [&](int joint) {
      columns.col(joint).setZero();
      drift[joint] = 0;
    };
    const auto solve = [&] {
      return DampedLeastSquares(columns, reach_damping).solve(error, drift);
    };
    if (hold_base) lock(0);
    Joints step = solve();
    for (int joint = 0; joint < size(); ++joint) {
      if (step[joint] == 0 ||
          (step[joint] < 0 ? joints[joint] > lower_[joint] : joints[joint] < upper_[joint]))
        continue;
      lock(joint);
      step = solve();
    }
    step *= longest_step / std::max(longest_step, step.cwiseAbs().maxCoeff());
    joints = (joints + step).cwiseMax(lower_).cwiseMin(upper_);
  }
}

float Arm::crowding(const Joints& joints) const {
  const Joints room = (joints - lower_).cwiseMin(upper_ - joints);
  return (1 - room.array() / comfortable_room).max(0).square().sum();
}

float Arm::singularity(const Joints& joints) const {
  // With next to no damping, the pseudoinverse's norm grows as the least singular value falls.
  constexpr float least_damping = 1e-6F;
  const float gain = DampedLeastSquares(wrist_jacobian(link_poses(chain_, joints)), least_damping)
                         .pseudoinverse()
                         .norm();
  // At an exact singularity damping hides the lost direction, but a solver seldom ends on one.
  return ramp(gain, ordinary_gain, singular_gain);
}

float Arm::lowest_point(const Joints& joints) const {
  const std::vector<Pose> poses = link_poses(chain_, joints);
  float lowest = unlimited;
  for (std::size_t link = 0; link < poses.size(); ++link) {
    if (chain_.links[link].joint < 0) continue;
    for (const Shape& shape : chain_.links[link].shapes) {
      for (const Vec3& corner : shape.corners())
        lowest = std::min(lowest, (poses[link] * corner).z() - shape.radius);
    }
  }
  return lowest;
}

}  // namespace deft
