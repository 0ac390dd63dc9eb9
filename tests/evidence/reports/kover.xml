<?xml version="1.0" ?>
<report name="tariff">
<package name="com/example/tariff">
<class name="com/example/tariff/Quote" sourcefilename="Tariff.kt">
<method name="&lt;init&gt;" desc="(Ljava/lang/String;I)V">
<counter type="INSTRUCTION" missed="0" covered="12"/>
<counter type="BRANCH" missed="0" covered="0"/>
<counter type="LINE" missed="0" covered="1"/>
</method>
<counter type="INSTRUCTION" missed="0" covered="12"/>
<counter type="BRANCH" missed="0" covered="0"/>
<counter type="LINE" missed="0" covered="1"/>
<counter type="METHOD" missed="0" covered="1"/>
</class>
<class name="com/example/tariff/Tariff" sourcefilename="Tariff.kt">
<method name="quoteFor" desc="(I)Lcom/example/tariff/Quote;">
<counter type="INSTRUCTION" missed="0" covered="7"/>
<counter type="BRANCH" missed="0" covered="0"/>
<counter type="LINE" missed="0" covered="1"/>
</method>
<method name="ticket" desc="(I)I">
<counter type="INSTRUCTION" missed="5" covered="0"/>
<counter type="BRANCH" missed="0" covered="0"/>
<counter type="LINE" missed="1" covered="0"/>
</method>
<method name="&lt;init&gt;" desc="()V">
<counter type="INSTRUCTION" missed="0" covered="2"/>
<counter type="BRANCH" missed="0" covered="0"/>
<counter type="LINE" missed="0" covered="1"/>
</method>
<method name="total" desc="(IZ)I">
<counter type="INSTRUCTION" missed="3" covered="5"/>
<counter type="BRANCH" missed="1" covered="1"/>
<counter type="LINE" missed="1" covered="2"/>
</method>
<method name="rebate" desc="(I)I">
<counter type="INSTRUCTION" missed="5" covered="0"/>
<counter type="BRANCH" missed="0" covered="0"/>
<counter type="LINE" missed="1" covered="0"/>
</method>
<method name="postage" desc="(I)I">
<counter type="INSTRUCTION" missed="28" covered="0"/>
<counter type="BRANCH" missed="6" covered="0"/>
<counter type="LINE" missed="4" covered="0"/>
</method>
<method name="discount" desc="(I)I">
<counter type="INSTRUCTION" missed="0" covered="5"/>
<counter type="BRANCH" missed="0" covered="2"/>
<counter type="LINE" missed="0" covered="3"/>
</method>
<counter type="INSTRUCTION" missed="41" covered="19"/>
<counter type="BRANCH" missed="7" covered="3"/>
<counter type="LINE" missed="7" covered="7"/>
<counter type="METHOD" missed="3" covered="4"/>
</class>
<sourcefile name="Tariff.kt">
<line nr="3" mi="0" ci="12" mb="0" cb="0"/>
<line nr="5" mi="0" ci="2" mb="0" cb="0"/>
<line nr="7" mi="0" ci="3" mb="0" cb="2"/>
<line nr="8" mi="0" ci="1" mb="0" cb="0"/>
<line nr="10" mi="0" ci="1" mb="0" cb="0"/>
<line nr="14" mi="0" ci="2" mb="1" cb="1"/>
<line nr="15" mi="3" ci="0" mb="0" cb="0"/>
<line nr="17" mi="0" ci="3" mb="0" cb="0"/>
<line nr="20" mi="5" ci="0" mb="0" cb="0"/>
<line nr="23" mi="15" ci="0" mb="4" cb="0"/>
<line nr="24" mi="3" ci="0" mb="2" cb="0"/>
<line nr="25" mi="5" ci="0" mb="0" cb="0"/>
<line nr="27" mi="5" ci="0" mb="0" cb="0"/>
<line nr="30" mi="5" ci="0" mb="0" cb="0"/>
<line nr="32" mi="0" ci="7" mb="0" cb="0"/>
<counter type="INSTRUCTION" missed="41" covered="31"/>
<counter type="BRANCH" missed="7" covered="3"/>
<counter type="LINE" missed="7" covered="8"/>
</sourcefile>
<counter type="INSTRUCTION" missed="41" covered="31"/>
<counter type="BRANCH" missed="7" covered="3"/>
<counter type="LINE" missed="7" covered="8"/>
<counter type="METHOD" missed="3" covered="5"/>
<counter type="CLASS" missed="0" covered="2"/>
</package>
<counter type="INSTRUCTION" missed="41" covered="31"/>
<counter type="BRANCH" missed="7" covered="3"/>
<counter type="LINE" missed="7" covered="8"/>
<counter type="METHOD" missed="3" covered="5"/>
<counter type="CLASS" missed="0" covered="2"/>
</report>
