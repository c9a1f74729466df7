#include "contour_tracker.hpp"

DEFT_OBJECT_TRACKER(contours, deft::trackers::ContourTracker);
