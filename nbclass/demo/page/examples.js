// What is one click away. A language model wrote these texts, and the people in them are made up.

export const MESSAGES = {
  "A prize":
    "Congratulations! As we discussed, you have been selected to receive a FREE $500 gift card. " +
    "There is no obligation, and no credit check. I think the offer ends tomorrow, so click " +
    "here to claim your money now. To be removed from our mailing list, simply reply.",
  "A colleague":
    "I tried the patch last night and it seems to fix the problem, but the tests are still slow. " +
    "Could we look at it after Thursday's meeting? Thanks for your help.",
  "A close call":
    "Your order has shipped and should arrive on Monday. Please reply if you have any questions.",
  "With headers": `From: Account Services <security@bank.example>
To: you@home.example
Subject: Urgent: verify your account
Content-Type: text/html

<p>Dear customer, your account will be <b>suspended</b> within 24 hours.</p>
<p><a href="https://bank.example/verify">Click here</a> to confirm your credit card information.</p>`,
};

export const TEXTS = {
  "Three languages":
    "The train leaves at nine, so please do not be late. " +
    "Nous prendrons le petit déjeuner près de la gare. " +
    "Danach fahren wir gemeinsam in die Berge.",
  "Two words": "god morgen",
  "Close relatives": "Mañá imos á praia se non chove.",
  "Other scripts": "Завтра будет хорошая погода. 明日は晴れるといいですね。 أتمنى أن يكون الجو جميلا غدا.",
};

// Each step of a story is what happens, what to notice, and all the evidence so far.
export const NETWORKS = {
  alarm: {
    title: "Alarm",
    setting: "A burglar or an earthquake can set off the alarm, and two neighbours may hear it.",
    captions: { B: "Burglary", E: "Earthquake", A: "Alarm", J: "John calls", M: "Mary calls" },
    story: [
      ["Nothing is known", "The two causes are rare, and independent.", {}],
      ["John and Mary both call", "Each cause becomes far more likely.", { J: "T", M: "T" }],
      [
        "There was an earthquake",
        "That accounts for the calls, and the burglary fades.",
        { J: "T", M: "T", E: "T" },
      ],
    ],
  },
  asia: {
    title: "Asia",
    setting: "At a chest clinic, tuberculosis and lung cancer look alike on an X-ray.",
    captions: {
      asia: "Visited Asia",
      smoking: "Smokes",
      tuberculosis: "Tuberculosis",
      lung_cancer: "Lung cancer",
      bronchitis: "Bronchitis",
      either: "Either disease",
      xray: "Abnormal X-ray",
      dyspnoea: "Breathless",
    },
    story: [
      ["Nothing is known", "Both diseases are uncommon.", {}],
      ["The X-ray is abnormal", "Both become far more likely.", { xray: "yes" }],
      [
        "It is tuberculosis",
        "That accounts for the X-ray, and cancer falls back.",
        { xray: "yes", tuberculosis: "yes" },
      ],
    ],
  },
};
