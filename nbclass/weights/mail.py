"""The default strengths for mail, which changes faster than other text.

Leave-one-out lets a message be judged by the rest of its thread or campaign, so a free fit trusts
whatever marks one mailbox in one season. These strengths were instead fitted to mail that came
later than the counts, or from another mailbox, within the training part of the SpamAssassin corpus.
Tuning stays near them.
"""

import numpy as np

from nbclass.features import keys

STRENGTHS = np.zeros((keys.GROUPS, 5))
STRENGTHS[keys.WORDS] = 0.8, 0.05, 0.55, 0.05, -0.4
STRENGTHS[keys.PAIRS] = 0.7, 0, 1.15, 0, 0.05
STRENGTHS[keys.SHAPES] = 0, 0.4, 0, 0.4, -0.7
STRENGTHS[keys.OPENING] = 0.3, 0.55, 0, 0.6, -0.3
STRENGTHS[keys.REPEATS] = 0, 0.05, 0, 0.1, -0.65
STRENGTHS[keys.FIELDS] = 0.55, 0.5, 0.6, 0.55, -0.4
STRENGTHS[keys.RECIPIENTS] = 0.02, 0, 0.02, 0, 0.2
STRENGTHS[keys.LINKS] = 0.05, 0, 0.35, 0, 0
STRENGTHS[keys.FORM] = 0.8, 0.1, 0.85, 0.1, -0.35
STRENGTHS[keys.MARKUP] = 0.3, 0.3, 0.3, 0.25, -0.8

# Of the prior about them. Ten times this gave thrice the 1-AUC on later mail.
SPREADS = np.full_like(STRENGTHS, 0.3)
