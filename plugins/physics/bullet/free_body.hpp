#pragma once

#include "articulation.hpp"

namespace deft::bullet {

/// A free object, as a btMultiBody without links whose frame is on the principal axes.
class FreeBody {
 public:
  FreeBody() : body_(0, /*fixed_base=*/false), speeds_(6), response_(Eigen::MatrixXd::Zero(6, 6)) {
    body_.finalizeMultiDof();
  }

  void reset(const BodyState& start, const Inertia& inertia) {
    const auto [inertial, moments] = inertia.principal();
    from_inertial_ = to_bullet(inertial).inverse();
    body_.setBaseMass(inertia.mass);
    body_.setBaseInertia(to_bullet(moments));
    body_.setBaseWorldTransform(to_bullet(start.pose) * to_bullet(inertial));
    body_.setBaseOmega(to_bullet(start.angular_velocity));
    body_.setBaseVel(to_bullet(start.velocity_at(start.pose * inertia.center)));
  }

  void move_freely(const Vec3& gravity, double step) {
    const btMatrix3x3 axes = body_.getBaseWorldTransform().getBasis();
    const btMatrix3x3 inertia = axes.scaled(body_.getBaseInertia()) * axes.transpose();
    const double momentum = (inertia * body_.getBaseOmega()).length();
    body_.addBaseForce(to_bullet(gravity) * body_.getBaseMass());
    body_.accelerate(step);
    // Bullet's explicit gyroscopic term would speed a tumbling body up.
    if (momentum > 0)
      body_.setBaseOmega(body_.getBaseOmega() *
                         (momentum / (inertia * body_.getBaseOmega()).length()));

    speeds_ << to_double(body_.getBaseOmega()), to_double(body_.getBaseVel());
    const btMatrix3x3 inverse =
        axes.scaled(btVector3(1, 1, 1) / body_.getBaseInertia()) * axes.transpose();
    for (int k = 0; k < 3; ++k) {
      response_.col(k).head<3>() = to_double(inverse[k]);
      response_(3 + k, 3 + k) = 1 / body_.getBaseMass();
    }
  }

  void integrate(const double* change, double step) {
    body_.applyDeltaVeeMultiDof(change, 1);
    body_.stepPositionsMultiDof(step);
  }

  [[nodiscard]] btTransform frame() const { return body_.getBaseWorldTransform() * from_inertial_; }
  [[nodiscard]] const btVector3& center() const { return body_.getBasePos(); }
  [[nodiscard]] BodyState state() const {
    const btTransform pose = frame();
    return {to_float(pose),
            to_float(body_.getBaseVel() + body_.getBaseOmega().cross(pose.getOrigin() - center())),
            to_float(body_.getBaseOmega())};
  }
  [[nodiscard]] const Eigen::VectorXd& speeds() const { return speeds_; }
  [[nodiscard]] const Eigen::MatrixXd& response() const { return response_; }
  MultiBody& multibody() { return body_; }

 private:
  MultiBody body_;
  btTransform from_inertial_;
  Eigen::VectorXd speeds_;
  Eigen::MatrixXd response_;
};

}  // namespace deft::bullet
