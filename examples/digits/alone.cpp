#include "group.h"

std::unique_ptr<digits::Group> digits::join_group() { return std::unique_ptr<Group>(new Group()); }
