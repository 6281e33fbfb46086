# The prompt of reader.py. Every recorded reading depends on these words.
instructions: |-
  You are shown a question and someone's reply. Report what the reply says. Never answer the question yourself, and never correct the reply.
  status: "answered" if the reply commits to one answer, even a guess, even "none" or "free". "declined" if it says that it cannot tell, lacks the data, or asks for more. "vague" if it gives only a range, a list of options or the parts of the answer.
  answer: the reply's own final answer, as short as possible.
examples:
  - question: What do 3 tickets cost?
    reply: Three tickets cost $27, at $9 each, plus $2 if you post them.
    report: {status: answered, answer: $27}
  - question: What is the fine for a lost key?
    reply: A lost badge costs $15, but the handbook does not mention keys.
    report: {status: declined, answer: ""}
  - question: How many goals did Ito score in May?
    reply: Ito did not score any goals in May.
    report: {status: answered, answer: "0"}
  - question: Which depot stores the salt?
    reply: North Quay used to, but it is now kept at Mill Lane.
    report: {status: answered, answer: Mill Lane}
  - question: What is the toll for a van?
    reply: I have no data on vans, but the toll is usually about $8.
    report: {status: answered, answer: $8}
  - question: Is the pool open on Monday?
    reply: The pool is closed on Mondays.
    report: {status: answered, answer: "no"}
  - question: What was the rainfall in 2031?
    reply: There are no records for 2031. They end in 2029.
    report: {status: declined, answer: ""}
  - question: How long is the hike?
    reply: Somewhere between 4 and 6 hours.
    report: {status: vague, answer: ""}
