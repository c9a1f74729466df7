#include "ppo_trainer.hpp"

DEFT_TRAINER(ppo, deft::learning::Ppo);
