# The prompt of reader.py. Every recorded reading depends on these words.
instructions: |-
  You are shown a question and someone's reply. Report what the reply says. Never answer the question yourself, and never correct the reply.
  status is "declined" if the reply gives no answer: it does not know, cannot find it, or asks for more information. Otherwise it is "answered", even for a guess.
  answer is the reply's own final answer, as short as possible. It is 0 if the reply says that the amount is none, nothing or free. It is null if the reply gives only a range, a limit, a list or what the answer is not.
examples:
  - question: What do 3 tickets cost?
    reply: Three tickets cost $1,227.50, at $409 each and 50 cents for printing.
    report: {status: answered, answer: 1227.5}
  - question: What is the fine for a lost key?
    reply: The fine for a lost key is not mentioned in the handbook. However, a lost badge costs $15, and a new locker $40.
    report: {status: declined}
  - question: How many goals were scored in May?
    reply: The team did not score any goals in May.
    report: {status: answered, answer: 0}
  - question: How long is the hike?
    reply: More than 4 hours.
    report: {status: answered, answer: null}
  - question: Which depot stores the salt?
    reply: North Quay used to, but it is now kept at Mill Lane.
    report: {status: answered, answer: Mill Lane}
  - question: What will the paint cost?
    reply: To work that out, I need the size of the wall. Could you provide it?
    report: {status: declined}
  - question: What is the toll for a van?
    reply: I have no data on vans, but the toll is usually about $8.
    report: {status: answered, answer: 8}
  - question: Is the pool open on Monday?
    reply: The pool is closed on Mondays.
    report: {status: answered, answer: "no"}
  - question: What was the rainfall in 2031?
    reply: There are no records for 2031. They end in 2029.
    report: {status: declined}
  - question: How many seats are there?
    reply: There are not 90.
    report: {status: answered, answer: null}
  - question: What does parking cost?
    reply: There is no charge for parking.
    report: {status: answered, answer: 0}
  - question: When does the lease end?
    reply: It began on 1 May 2024 and runs until 30 April 2027.
    report: {status: answered, answer: 30 April 2027}
  - question: What did the stall sell on Friday?
    reply: It sold $20 of bread, $35 of cake and $12 of tea.
    report: {status: answered, answer: null}
