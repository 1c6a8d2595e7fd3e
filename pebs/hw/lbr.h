/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HW_LBR_H
#define PEBS_HW_LBR_H

#include "hw.h"

void pebs_lbr_save_controls(struct pebs_hw *hw);
void pebs_lbr_set_filter(struct pebs_hw *hw, u64 control);
void pebs_lbr_wipe(const struct pebs_hw *hw);
void pebs_lbr_follow_guest(struct pebs_hw *hw, bool in_guest);
unsigned int pebs_lbr_read(const struct pebs_hw *hw, struct pebs_record_branch *branches);
void pebs_lbr_write(const struct pebs_hw *hw, const struct pebs_record_branch *branches,
		    unsigned int count);

#endif
