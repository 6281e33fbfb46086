# What `bounded` knows of a bank besides its tools. It holds no rate and no real customer.

synonyms:
  fees: fee, charge, commission, surcharge
  cashback: cashback, cash back, reward, rebate, money back
  count: how often, how many times, number of
  rule: limit, interest, savings, dispute, replace, lost, stolen
  purchase: domestic, home, local, shopping
  foreign_purchase: foreign, abroad, overseas, international, another country, outside the country
  atm_withdrawal: ATM, withdraw, withdrew, withdrawn, withdrawal, cash machine, cashpoint, cash out, took out
  transfer: transfer, sent, wire
  deposit: deposit, paid into, came in, income, salary, wages, payroll, paycheck

# The first five open every prompt. Of the rest, a question gets the two that are most like it.
examples:
  What is A-3's postcode?: 'name: postcode("A-3")'
  What does replacing a PIN cost?: 'number: rule("cost of replacing a PIN")'
  How many reversed payments has A-3 had?: 'number: count("A-3", "reversed")'
  What did A-3 spend abroad in May 2019?: 'number: total("A-3", "foreign_purchase", "May 2019")'
  I'm A-7. What were my ATM fees in July?: 'number: fees("A-7", "atm_withdrawal", "July")'

  What is 8% of 41 times 6?: 'number: 8 / 100 * 41 * 6'
  How much did A-3 pay the dentist in June 2019?: 'number: total("A-3", "dentist", "June 2019")'
  How often did A-7 use a cash machine in Q2 2019?: 'number: count("A-7", "atm_withdrawal", "Q2 2019")'
  How many transactions of any kind did A-3 make in May?: 'number: count("A-3", "all", "May")'
  What do all of A-3's fees come to from May to July 2019?: 'number: fees("A-3", "all", "May to July 2019")'
  What did A-7 pay in transfer charges in June?: 'number: fees("A-7", "transfer", "June")'
  What did the bank charge A-3 on purchases abroad in May?: 'number: fees("A-3", "foreign_purchase", "May")'
  Just the fee on my dentist bill in May, please. I'm A-3.: 'number: fees("A-3", "dentist", "May")'
  How much more were A-3's ATM fees in May than in June?: >-
    number: fees("A-3", "atm_withdrawal", "May") - fees("A-3", "atm_withdrawal", "June")
  What income was paid into A-7 in May?: 'number: total("A-7", "deposit", "May")'
  What is the charge for one ATM withdrawal?: 'number: fee_on("atm_withdrawal")'
  How much cashback did A-7 earn in June 2019?: 'number: cashback("A-7", "all", "June 2019")'
  What did A-3 transfer in May, before fees?: 'number: total("A-3", "transfer", "May")'
  What did A-3's transfers cost in May, fees included?: >-
    number: total("A-3", "transfer", "May") + fees("A-3", "transfer", "May")
  What did A-7 spend on purchases from June onwards?: 'number: total("A-7", "purchase", "since June")'
  What did A-7 withdraw up to June 9?: 'number: total("A-7", "atm_withdrawal", "until June 9")'
  What did A-3 transfer, except in May, or excluding it?: >-
    number: total("A-3", "transfer") - total("A-3", "transfer", "May")
  What did all customers except A-3 spend abroad?: >-
    number: total("all", "foreign_purchase") - total("A-3", "foreign_purchase")
  How much higher were A-3's deposits in July than in May?: >-
    number: total("A-3", "deposit", "July") - total("A-3", "deposit", "May")
  What did A-3 and A-7 transfer together in May?: >-
    number: total("A-3", "transfer", "May") + total("A-7", "transfer", "May")
  What was A-7's largest or biggest transfer in June?: >-
    number: max(transactions("A-7", "transfer", "June").amount)
  What was A-7's third largest deposit?: 'number: sorted(transactions("A-7", "deposit").amount)[-3]'
  What was A-3's average purchase in May?: 'number: mean(transactions("A-3", "purchase", "May").amount)'
  How many of A-3's purchases in May were over $80?: >-
    number: len([x for x in transactions("A-3", "purchase", "May") if x.amount > 80])
  How many of A-7's withdrawals were over $60?: >-
    number: len([x for x in transactions("A-7", "atm_withdrawal") if x.amount > 60])
  When, on what date, did A-3 last pay the dentist?: 'date: transactions("A-3", "dentist")[-1].date'
  On which day was A-7's first transfer in June?: 'date: transactions("A-7", "transfer", "June")[0].date'
  Where, at which shop, was A-3's largest purchase in May?: >-
    name: max(transactions("A-3", "purchase", "May"), key=amount).description
  Which customer deposited the most in July?: >-
    name: max(customers(), key=lambda x: total(x, "deposit", "July"))
  Who paid less rent in May, A-3 or A-7?: 'name: min(["A-3", "A-7"], key=lambda x: total(x, "rent", "May"))'
  Did A-3 make any transfer in June?: 'yes/no: count("A-3", "transfer", "June") > 0'
  Did A-3 withdraw more than A-7 in May?: >-
    yes/no: total("A-3", "atm_withdrawal", "May") > total("A-7", "atm_withdrawal", "May")
  Can I take out $950, or is that over the ATM limit?: 'yes/no: 950 <= rule("daily ATM limit")'
  After A-3's withdrawal on 9 May, how much of the daily limit was left?: >-
    number: rule("daily ATM limit") - total("A-3", "atm_withdrawal", "9 May")
  If I transfer $70, what fee will I pay?: 'number: fee_on("transfer", 70)'
  I spend $50 overseas. What is the total, including the fee?: 'number: 50 + fee_on("foreign_purchase", 50)'
  What do I owe for 6 ATM withdrawals and a lost PIN?: >-
    number: 6 * fee_on("atm_withdrawal") + rule("cost of replacing a lost PIN")
  How much cashback would $90 of shopping bring?: 'number: 90 * rule("cashback on domestic purchases")'
  What percentage is the reward?: 'number: rule("cashback on domestic purchases")'
  Work out the cashback on A-3's domestic purchases for May.: 'number: cashback("A-3", "purchase", "May")'
  How much interest does $900 earn in savings over 5 years?: >-
    number: 900 * rule("interest on a savings account") * 5
  What is the balance of $400 after 3 years in savings, with interest?: >-
    number: 400 + 400 * rule("interest on a savings account") * 3
  How many days are allowed to return a form?: 'number: rule("time allowed to return a form")'
  A charge is dated 6 May 2019. By what date must I dispute it?: >-
    date: "2019-05-06" + rule("time allowed to dispute a charge")
